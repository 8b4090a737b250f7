import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fa3 } from '../test/support/invoices';
import type { Bench } from './support/bench';

const BATCH = 1000;
const SENDERS = 2;

/** Durable intake through `/invoices/batch`, validated against the FA(3) schema, beside pgbench's inserts. */
export default async function intake(bench: Bench) {
  const deployment = await bench.deploy();
  const api = await (await deployment.serve('api')).api.createClient();

  let numbered = 0;
  const sendBatches = async (count: number) => {
    for (let sent = 0; sent < count; sent++) {
      const items = Array.from({ length: BATCH }, () => ({ xml: fa3(`B/${numbered++}`) }));
      const { body } = await api.post('/invoices/batch', { items });
      if (!body.results?.every(({ status, invoice }) => status === 202 && invoice.verdict === 'valid')) {
        throw new Error(`Not stored as valid: ${JSON.stringify(body).slice(0, 1000)}`);
      }
    }
  };
  await sendBatches(3);
  const each = bench.size(15);
  const seconds = await bench.time(() =>
    Promise.all(Array.from({ length: SENDERS }, () => sendBatches(each))),
  );

  await deployment.query(
    'CREATE TABLE baseline (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, value text)',
  );
  const pgbench = execFileSync(
    join((await bench.postgres()).bin, 'pgbench'),
    ['--no-vacuum', '--client=1', '--time=3', '--file=-', deployment.databaseUrl],
    { input: "INSERT INTO baseline (value) VALUES ('x');", encoding: 'utf8' },
  );
  const inserts = Number(/tps = ([\d.]+)/.exec(pgbench)?.[1]);

  bench.record({
    name: 'Invoices validated and committed',
    value: (SENDERS * each * BATCH) / seconds,
    unit: '/s',
    baseline: { name: "pgbench's single-row inserts", value: inserts },
    target: { atLeast: inserts / 10 },
  });
}
