export * from './guard';
export * from './outbound';
export * from './outbound.module';
