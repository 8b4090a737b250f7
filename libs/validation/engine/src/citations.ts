import type { CompleteInvoice } from '#invoice';
import type { Model } from '#rail-sdk';
import type { Citation, JsonSubmission } from './examination';

/** Fills in the ids that the caller left to the gateway. `awaits` lists those for which a stand-in was used. */
export function withCitedIds(
  invoice: CompleteInvoice,
  { standInId }: Model,
  citedIds: JsonSubmission['citedIds'],
): { invoice: CompleteInvoice; awaits: Citation[] } {
  const awaits: Citation[] = [];
  if (!standInId || !citedIds || !invoice.preceding_invoices) return { invoice, awaits };
  const preceding_invoices = invoice.preceding_invoices.map((cited, index) => {
    const id = citedIds[index];
    if (cited.rail_id || cited.outside_rail || id === null) return cited;
    if (id === undefined) awaits.push({ index, number: cited.number, issue_date: cited.issue_date ?? null });
    return { ...cited, rail_id: id ?? standInId };
  });
  return { invoice: { ...invoice, preceding_invoices }, awaits };
}
