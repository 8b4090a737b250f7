import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startTestGateway } from '#test/gateway';
import { runRailclerk } from '#test/processes';

const PLUGIN = join(__dirname, '../dist/examples/atlantis');
const BILL = readFileSync(join(__dirname, '../examples/atlantis/bill.xml'));

describe('an outside rail', () => {
  it('is routed to, delivered, and shown in the routes, the overview and the metrics', async () => {
    const gateway = await startTestGateway({ env: { RAILCLERK_PLUGINS: PLUGIN } });
    try {
      const { body } = await gateway.api.post('/invoices/xml', BILL);
      expect(await gateway.runUntilStatus(body.id, 'accepted')).toMatchObject({
        route: 'XA-TIDES',
        rail_id: 'T-1',
        deadline_at: '2026-12-29T00:59:59.999Z',
      });
      for (const path of ['/routes', '/overview', '/metrics']) {
        expect((await gateway.api.get(path)).bytes.toString()).toContain('XA-TIDES');
      }
    } finally {
      await gateway.close();
    }
  });

  it.each([
    ['{ contract: 0 }', /written for rail contract 0, and this Railclerk speaks contract 1/],
    [`{ route: 'PEPPOL' }`, /declares the route PEPPOL, which is already taken/],
    [`{ route: 'tides' }`, /route in capitals/],
    [`{ caps: { groups: {} } }`, /cap group filing/],
    [`{ format: undefined }`, /has no format/],
  ])('stops start-up with a clear message when it has %s', async (change, message) => {
    const folder = mkdtempSync(join(tmpdir(), 'railclerk-plugin-'));
    const plugin = join(folder, 'rail.js');
    writeFileSync(
      plugin,
      `module.exports = { ...require(${JSON.stringify(PLUGIN)}).default, ...${change} };`,
    );
    const { code, stderr } = await runRailclerk(['serve'], {
      RAILCLERK_PLUGINS: plugin,
      DATA_DIR: folder,
      PORT: '0',
    });
    rmSync(folder, { recursive: true });
    expect(code).not.toBe(0);
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain('    at ');
  });
});
