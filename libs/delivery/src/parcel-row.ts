import type { Carriage, InvoiceType, JsonObject } from '#rail-sdk';
import { STANDING_COLUMNS, type Standing } from './standing';

/** An invoice's row as delivery reads it: its standing, and what a rail is told about it. */
export interface ParcelRow extends Standing {
  readonly batch_id: string | null;
  readonly kind: string;
  readonly type: InvoiceType;
  readonly number: string;
  readonly issue_date: string;
  readonly supply_date: string | null;
  readonly seller: string;
  readonly seller_name: string | null;
  readonly buyer: string | null;
  readonly buyer_name: string | null;
  readonly currency: string;
  readonly total: string;
  readonly details: JsonObject;
  readonly carriage: Carriage;
  readonly sha256: string;
  readonly size: number;
}

export const PARCEL_COLUMNS = `${STANDING_COLUMNS}, batch_id, kind, type, number, issue_date, supply_date, seller,
  seller_name, buyer, buyer_name, currency, total, details, carriage, sha256, size`;
