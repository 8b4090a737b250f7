import type { ModuleMetadata } from '@nestjs/common';
import { ClientsModule } from '#clients';
import type { Schema } from '#database';
import { QuotaModule } from '#quota';
import { MIGRATIONS } from '../../../migrations';
import { HealthModule } from './health/health.module';

/** What the gateway is made of, in the order in which the parts start. They stop in reverse. */
export const FEATURES: NonNullable<ModuleMetadata['imports']> = [
  QuotaModule,
  ClientsModule,
  // The gateway's own endpoints.
  HealthModule,
];

export const SCHEMA: Schema = {
  migrations: MIGRATIONS,
  entities: [],
};
