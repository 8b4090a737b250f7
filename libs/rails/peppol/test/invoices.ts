import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseInvoice, type Rail } from '#rail-sdk';

/** A route's JSON example, with other top-level fields and, as `to`, another electronic address for the buyer. */
export function example({ route }: Pick<Rail, 'route'>, { to, ...changes }: Record<string, any> = {}) {
  const path = join(__dirname, '../../../../examples/invoices', `${route.toLowerCase()}.json`);
  const { invoice } = JSON.parse(readFileSync(path, 'utf8'));
  if (to) invoice.buyer.electronic_address = to;
  return { ...invoice, ...changes };
}

export function exampleXml(rail: Rail<any>, changes?: Record<string, any>): string {
  const { invoice } = parseInvoice(example(rail, changes), []);
  return rail.model!.render(invoice!, { mode: 'sandbox', now: new Date(), options: {} }).document!.xml;
}
