import type { KsefContext } from '../login/credential';
import { callAsSellerFor } from './authorized';
import { NOT_OURS, unlessError } from './errors';
import { type InvoicePage, invoicePage, type Status, withStatus } from './replies';

const NO_SUCH_SESSION = '21173';

/** Undefined when KSeF knows no such session, or hides it from this credential. */
export async function sessionStatus(context: KsefContext, session: string): Promise<Status | undefined> {
  const asked = callAsSellerFor(context, withStatus, {
    group: 'sessionMisc',
    method: 'GET',
    path: `/sessions/${session}`,
  });
  return (await unlessError(asked, NO_SUCH_SESSION, NOT_OURS))?.status;
}

/** A session's invoices, a thousand at a time. A session that KSeF does not know has none. */
export async function* invoicePages(
  context: KsefContext,
  session: string,
  from?: string,
): AsyncGenerator<InvoicePage> {
  let token = from;
  do {
    const asked = callAsSellerFor(context, invoicePage, {
      group: 'sessionInvoiceList',
      method: 'GET',
      path: `/sessions/${session}/invoices?pageSize=1000`,
      headers: token ? { 'x-continuation-token': token } : {},
    });
    const page = await unlessError(asked, NO_SUCH_SESSION, NOT_OURS);
    if (!page) return;
    yield page;
    token = page.continuationToken ?? undefined;
  } while (token);
}
