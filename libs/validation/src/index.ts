// Judges documents: the pipeline, and the pool of threads that runs it.
export * from '#validation/engine';
export * from './validation.module';
export * from './validator-pool';
