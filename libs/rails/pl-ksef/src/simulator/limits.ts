import type { SimulatorHost } from '#rail-sdk';
import { Denied } from './errors';

/** Calls a second, a minute and an hour. -1 is no limit. */
type Rate = readonly [number, number, number];

/** Production's figures. Written out here, apart from the rail's own, so that each checks the other. */
const RATES = {
  onlineSession: [10, 30, 120],
  onlineSessionClose: [20, 60, 240],
  batchSession: [10, 20, 60],
  batchSessionClose: [20, 40, 120],
  invoiceSend: [10, 30, 180],
  invoiceStatus: [30, 120, 1200],
  sessionList: [5, 10, 60],
  sessionInvoiceList: [10, 20, 200],
  sessionMisc: [10, 120, 1200],
  invoiceMetadata: [8, 16, 20],
  invoiceExport: [8, 16, 20],
  invoiceExportStatus: [10, 60, 600],
  invoiceDownload: [8, 16, 64],
  collectiveIdentifier: [20, 120, 240],
  other: [10, 30, 120],
  anonymous: [60, -1, -1],
  global: [-1, -1, -1],
} satisfies Record<string, Rate>;

export type Group = keyof typeof RATES;

const SIZES = { maxInvoiceSizeInMB: 1, maxInvoiceWithAttachmentSizeInMB: 3, maxInvoices: 10_000 };

export class Limits {
  constructor(private readonly host: SimulatorHost) {}

  get sizes(): typeof SIZES {
    return SIZES;
  }

  /** Counts a call, or refuses it with 429. */
  spend(group: Group, caller: string): void {
    const [second, minute, hour] = RATES[group];
    const windows = [
      { seconds: 1, limit: second },
      { seconds: 60, limit: minute },
      { seconds: 3600, limit: hour },
    ].filter(({ limit }) => limit >= 0);
    const retryAfter = this.host.caps.take(`${group} ${caller}`, windows);
    if (retryAfter > 0) throw new Denied(429, retryAfter);
  }
}
