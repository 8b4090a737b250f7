import { sqlMigration } from '#database';

export const delivery = sqlMigration(4, 'Delivery', `SELECT 1`);
