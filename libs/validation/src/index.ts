// Judges documents: the pipeline, and the pool of threads that runs it.
export * from '#validation/engine';
export * from './pack-keeper';
export * from './validation.module';
export * from './validator-pool';
