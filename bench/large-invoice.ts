import { setTimeout } from 'node:timers/promises';
import { fa3 } from '../test/support/invoices';
import type { Bench } from './support/bench';

const BYTES = 4_950_000;

/** Documents just under the body limit through `/validate`, while another caller keeps reading. */
export default async function largeInvoice(bench: Bench) {
  const deployment = await bench.deploy();
  const documents = { 'FA(3)': filled(fa3('LARGE'), 'FaWiersz', bench.size(BYTES)) };

  for (const [name, xml] of Object.entries(documents)) {
    const gateway = await deployment.serve('api');
    const api = await gateway.api.createClient();
    let slowest = 0;
    let validating = true;
    const reading = (async () => {
      for (; validating; await setTimeout(20))
        slowest = Math.max(slowest, await bench.time(() => api.get('/invoices')));
    })();
    const seconds = await bench.time(async () => {
      const { body } = await api.post('/validate', xml).finally(() => (validating = false));
      if (!body.packs?.length) throw new Error(`Not judged: ${JSON.stringify(body).slice(0, 1000)}`);
    });
    await reading;

    const size = `${(Buffer.byteLength(xml) / 1e6).toFixed(1)} MB of ${name}`;
    bench.record({ name: `${size}: validation, from cold`, value: seconds, unit: 's' });
    bench.record({
      name: `${size}: slowest read meanwhile`,
      value: slowest,
      unit: 's',
      target: { atMost: 1 },
    });
    bench.record({
      name: `${size}: peak memory`,
      value: gateway.peakMegabytes(),
      unit: 'MB',
      target: { atMost: 512 },
    });
    await gateway.kill();
  }
}

/** Repeats the first line item, without its indentation, until the document has about that many bytes. */
function filled(xml: string, element: string, bytes: number) {
  return xml.replace(new RegExp(`<${element}>.*?</${element}>`, 's'), (line) => {
    const compact = line.replace(/>\s+</g, '><');
    return compact.repeat(Math.max(1, (bytes - Buffer.byteLength(xml)) / Buffer.byteLength(compact)));
  });
}
