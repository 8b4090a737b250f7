export * from './conditions';
export * from './database';
export * from './database.module';
export * from './errors';
export * from './jsonb';
export * from './open';
export * from './sql-migration';
