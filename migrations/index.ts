import type { Migration } from '#database';
import { clients } from './01-clients';
import { invoices } from './03-invoices';
import { delivery } from './04-delivery';
import { events } from './05-events';

/** Listed by hand, because a glob does not survive packaging. */
export const MIGRATIONS: Migration[] = [clients, invoices, delivery, events];
