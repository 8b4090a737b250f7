import { markdownTable } from '../bench/support/figures';
import type { Evidence, StoredInvoice } from './evidence';
import { type Check, holds } from './verdict';

const BREACHES_SHOWN = 10;

const figure = (count: number) => count.toLocaleString('en');

export function faultTable(struck: Record<string, number>) {
  return markdownTable([
    ['What struck', 'Times'],
    ...Object.entries(struck).map(([name, times]) => [name, figure(times)]),
  ]);
}

/** Where each route's invoices ended. An invoice in care is counted under its reason. */
export function outcomeTable({ invoices, care, ledgers }: Evidence) {
  const outcomeOf = ({ id, status }: StoredInvoice) => care.get(id) ?? status;
  const outcomes = [...new Set(invoices.map(outcomeOf))].sort();
  const rows = Object.entries(ledgers).map(([route, { documents }]) => {
    const ends = invoices.filter((invoice) => invoice.route === route).map(outcomeOf);
    const repeats = documents.reduce((sum, { copies }) => sum + copies - 1, 0);
    const counts = outcomes.map((outcome) => ends.filter((end) => end === outcome).length);
    return [route, ...[ends.length, ...counts, repeats].map(figure)];
  });
  return markdownTable([['Route', 'Invoices', ...outcomes, 'Repeats at the rail'], ...rows]);
}

export function verdictTable(checks: readonly Check[]) {
  const table = markdownTable([
    ['Promise', 'Tried on', 'Breaches', 'Verdict'],
    ...checks.map((check) => [
      check.promise,
      figure(check.tried),
      figure(check.breaches.length),
      holds(check) ? 'holds' : 'FAILS',
    ]),
  ]);
  const details = checks
    .filter(({ breaches }) => breaches.length > 0)
    .map(({ promise, breaches }) => [`${promise}:`, ...breaches.slice(0, BREACHES_SHOWN)].join('\n- '));
  return [table, ...details].join('\n\n');
}
