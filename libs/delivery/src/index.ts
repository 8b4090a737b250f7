export * from './actions';
export * from './change-log';
export * from './delivery.module';
export * from './dispatcher';
export * from './ladder';
export * from './standing';
export * from './states';
export * from './transitions';
export { LeaseLost } from './lease';
