import type { InvoiceDto } from '#intake';
import type { InvoiceSummary } from '#invoice';

export type Described = Pick<
  InvoiceDto,
  | 'type'
  | 'number'
  | 'issue_date'
  | 'supply_date'
  | 'seller'
  | 'seller_name'
  | 'buyer'
  | 'buyer_name'
  | 'currency'
  | 'total'
>;

/** A sent or a received invoice, as a rail knows it. */
export function summaryOf(invoice: Described): InvoiceSummary {
  const { type, number, currency, total } = invoice;
  return {
    type,
    number,
    issueDate: invoice.issue_date,
    supplyDate: invoice.supply_date ?? undefined,
    seller: { id: invoice.seller, name: invoice.seller_name },
    buyer: { id: invoice.buyer, name: invoice.buyer_name },
    currency,
    total,
  };
}
