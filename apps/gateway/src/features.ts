import type { ModuleMetadata } from '@nestjs/common';
import { ClientsModule } from '#clients';
import type { Schema } from '#database';
import { OutboundModule } from '#outbound';
import { QuotaModule } from '#quota';
import { RailHostModule } from '#rail-host';
import { MIGRATIONS } from '../../../migrations';
import { HealthModule } from './health/health.module';

/** What the gateway is made of, in the order in which the parts start. They stop in reverse. */
export const FEATURES: NonNullable<ModuleMetadata['imports']> = [
  OutboundModule,
  QuotaModule,
  RailHostModule,
  ClientsModule,
  // The gateway's own endpoints.
  HealthModule,
];

export const SCHEMA: Schema = {
  migrations: MIGRATIONS,
  entities: [],
};
