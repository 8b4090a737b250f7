import type { JsonObject } from '#rail-sdk';
import { type Report, sha256 } from '#validation';
import type { InvoiceDto } from '../reading/invoice.dto';
import type { Entry } from './invoice-store';

export interface Message {
  /** Such as `payment`. */
  readonly kind: string;
  /** What makes two messages of this kind about one invoice the same. */
  readonly identity: string;
  /** What was asked for. With the same identity, equal content is a repeat and any other a conflict. */
  readonly content: string;
  readonly bytes: Uint8Array;
  readonly details?: JsonObject;
  /** From examining the bytes with `rulesOnly`. */
  readonly report: Report;
}

/** A message about an invoice, for `InvoiceStore`. It travels in the invoice's lane, with the same guarantees. */
export function messageAbout(invoice: InvoiceDto, message: Message): Entry {
  const { kind, identity, content, bytes, details = {}, report } = message;
  const { id, route, type, number, currency, total } = invoice;
  return {
    report,
    about: { id, kind },
    document: {
      route,
      summary: {
        type,
        number,
        issueDate: invoice.issue_date,
        supplyDate: invoice.supply_date ?? undefined,
        seller: { id: invoice.seller, name: invoice.seller_name },
        buyer: { id: invoice.buyer, name: invoice.buyer_name },
        currency,
        total,
      },
      identity: `${id} ${identity}`,
      details,
      carriage: 'single',
      bytes,
      sha256: sha256(bytes),
      contentSha256: sha256(content),
    },
  };
}
