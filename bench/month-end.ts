import { ROUTES, sellersOn } from '../test/support/sellers';
import type { Bench } from './support/bench';
import { deliver } from './support/deliver';

/** 300 sellers on five routes, in the hands of ten clients. */
export default async function monthEnd(bench: Bench) {
  const invoices = bench.size(20_000);
  const sellers = ROUTES.flatMap((route) => sellersOn(route, 300 / ROUTES.length));
  await deliver(bench, `${invoices.toLocaleString('en')} invoices`, { sellers, clients: 10, invoices }, 300);
}
