import { readdirSync } from 'node:fs';
import { MINUTE } from '#kernel';
import { startTestGateway, type TestGateway } from '#test/gateway';
import { openApiChecker } from '#test/openapi';
import { describeWithReference, readReference, referencePath } from '#test/reference';
import { company, frenchInvoice } from '../libs/rails/fr-pa/test/invoices';

const route = 'FR-PA';
let gateway: TestGateway;
let serial = 0;

beforeAll(async () => {
  gateway = await startTestGateway({ time: '2026-12-23T10:00:00Z' });
});
afterEach(async () => {
  await gateway.sandbox.clearFaults();
  // Otherwise every company so far would be synced at each step of the clock.
  await gateway.database.rows(
    `UPDATE inbox_syncs SET next_run_at = 'infinity' WHERE seller <> 'FR88100000009'`,
  );
});
afterAll(() => gateway.close());

const fault = (script) => gateway.sandbox.fault({ route, ...script });
const newSiren = () => String(300_000_000 + ++serial);
const read = async (id, path = '') => (await gateway.api.get(`/invoices/${id}${path}`)).body;
const ledgerOf = ({ number }) => gateway.sandbox.documents(route, number);
const until = (invoice, status, step = 1000) => gateway.runUntilStatus(invoice.id, status, { step });
const calls = (operation) => gateway.sandbox.exchanges.filter((exchange) => exchange.operation === operation);

async function submit(changes = {}) {
  const invoice = frenchInvoice({ number: `F-${++serial}`, ...changes });
  const { status, body } = await gateway.api.post('/invoices', { invoice });
  if (status !== 202) throw new Error(body.detail);
  return body;
}

const delivered = async (changes = {}) => until(await submit(changes), 'accepted');

describe('sending', () => {
  it('routes the example to France, and keeps the flow as its receipt', async () => {
    const invoice = await delivered();
    expect(invoice).toMatchObject({
      route,
      seller: 'FR88100000009',
      total: '521.96',
      proof: 'platform',
      deadline_at: null,
    });
    expect(await read(invoice.id, '/receipt')).toMatchObject({
      flowId: invoice.rail_id,
      trackingId: invoice.id,
      flowSyntax: 'UBL',
      flowProfile: 'CIUS',
      acknowledgement: { status: 'Ok' },
    });
    expect(await ledgerOf(invoice)).toMatchObject([{ sha256: invoice.sha256, copies: 1, filed: 1 }]);
  });

  it("uses a credential's options, and ignores its addresses in the sandbox", async () => {
    const siren = newSiren();
    const posted = await gateway.api.post('/credentials', {
      route,
      seller: siren,
      token_url: 'http://127.0.0.1:1/token',
      flow_url: 'http://127.0.0.1:1/flows',
      client_id: 'agency',
      client_secret: 'sandbox-a&b=c',
      secret_in: 'form',
      scope: 'flows',
      organization_id: siren,
      headers: 'X-Api-Key: key-of-the-platform\r\n',
    });
    expect(posted.body).toMatchObject({ verification: 'verified' });
    await delivered({ seller: company(siren) });

    const token = calls('token').findLast(({ request }) => request.headers['x-api-key'])!.request;
    expect(token.headers.authorization).toBeUndefined();
    expect(Object.fromEntries(new URLSearchParams(token.body.toString()))).toMatchObject({
      scope: 'flows',
      client_secret: 'sandbox-a&b=c',
    });
    expect(calls('send').at(-1)!.request.headers).toMatchObject({
      'x-api-key': 'key-of-the-platform',
      'organization-id': siren,
    });
  });

  it('renews a token that the platform has forgotten', async () => {
    await delivered();
    await fault({ kind: 'expire_tokens' });
    expect(await delivered()).toMatchObject({ failures: 0 });
  });

  it('never sends again once the flow is known, however long it stays pending', async () => {
    await fault({ kind: 'slow', ms: 20 * MINUTE, count: 1 });
    await fault({ kind: 'outage', operation: 'flow', count: 3 });
    expect(await ledgerOf(await until(await submit(), 'accepted', 4 * MINUTE))).toMatchObject([
      { copies: 1 },
    ]);
  });

  it('waits for a lagging search after a lost reply', async () => {
    await fault({ kind: 'lost_reply', operation: 'send', count: 1 });
    await fault({ kind: 'search_lag', ms: 8000 });
    expect(await ledgerOf(await until(await submit(), 'accepted', 3000))).toMatchObject([
      { copies: 1, filed: 1 },
    ]);
  });

  it.each([
    ['on the flow', []],
    ['at once, with HTTP 400', ['refuse_at_once']],
  ])('traces its own duplicate, refused %s, to an original that the search shows late', async (_, kinds) => {
    await fault({ kind: 'lost_reply', operation: 'send', count: 1 });
    await fault({ kind: 'search_lag', ms: 12 * MINUTE });
    for (const kind of kinds) await fault({ kind });
    const invoice = await until(await submit(), 'accepted', 2 * MINUTE);
    expect(await ledgerOf(invoice)).toMatchObject([{ copies: 2, filed: 1 }]);
  });

  it("rejects a number that another document holds, without adopting that one's flow", async () => {
    const seller = company(newSiren());
    const other = await gateway.createClient();
    for (const api of [gateway.api, other])
      await api.post('/credentials', { route, seller: seller.legal_id, tracking_id: 'number' });
    const { number } = await delivered({ seller });
    await fault({ kind: 'refuse_at_once' });
    const { body } = await other.post('/invoices', {
      invoice: frenchInvoice({ number, seller, buyer_reference: 'other' }),
    });
    expect(await gateway.runUntilStatus(body.id, 'rejected', { api: other })).toMatchObject({
      error: { code: 'CREATE_ERROR' },
    });
  });

  it('can track by the plain number, for a platform that fails on anything else', async () => {
    const seller = company(newSiren());
    await fault({ kind: 'plain_tracking' });
    const invoice = await submit({ seller });
    await gateway.runUntil(async () => (await read(invoice.id)).failures > 0, { step: 2 * MINUTE });
    await gateway.api.post('/credentials', { route, seller: seller.legal_id, tracking_id: 'number' });
    await until(invoice, 'accepted', MINUTE);
    expect(await read(invoice.id, '/receipt')).toMatchObject({ trackingId: invoice.number });
  });

  it.each([
    ['ChecksumMismatch', 1, 'accepted', 2],
    ['ChecksumMismatch', 2, 'dead_letter', 2],
    ['OtherTechnicalError', 2, 'dead_letter', 2],
    ['VirusFound', 1, 'rejected', 1],
    ['ACodeOfItsOwn', 1, 'rejected', 1],
  ])('after %s %i times, ends %s', async (code, count, status, copies) => {
    await fault({ kind: 'reject', code, count });
    expect(await ledgerOf(await until(await submit(), status, 40_000))).toMatchObject([{ copies }]);
  });

  it.each(['Unlisted', 'Disabled', 'Upcoming'])(
    'holds back an invoice whose own address is %s, though the SIREN is reachable',
    async (status) => {
      const siren = newSiren();
      await fault({ kind: 'address', with: { [`${siren}_ACHATS`]: status } });
      const invoice = await until(await submit({ buyer: company(siren, `${siren}_ACHATS`) }), 'dead_letter');
      expect(invoice.error).toEqual({
        code: `address-${status.toLowerCase()}`,
        message: expect.stringContaining(`reached at: ${siren}.`),
      });
      expect(await ledgerOf(invoice)).toEqual([]);

      await gateway.sandbox.clearFaults();
      await gateway.api.post(`/invoices/${invoice.id}/retry`);
      await until(invoice, 'accepted');
    },
  );

  it('sends where the platform has no directory to ask', async () => {
    await fault({ kind: 'outage', status: 501, path: 'directory-line' });
    expect(await delivered({ buyer: company(newSiren()) })).toMatchObject({ failures: 0 });
  });
});

describe('lifecycle statuses', () => {
  async function announce(invoice, code, more = {}) {
    await fault({ kind: 'lifecycle', number: invoice.number, code, with: more });
    await gateway.runUntil(
      async () => (await read(invoice.id, '/answers')).data.some((answer) => answer.code === `${code}`),
      { step: 2000 },
    );
    return read(invoice.id);
  }

  it('follows the furthest status, and the latest word of the buyer, in any order', async () => {
    const invoice = await delivered();
    expect(await announce(invoice, 205, { at: '2027-02-02T00:00:00Z' })).toMatchObject({
      buyer_status: 'approved',
    });
    await announce(invoice, 207, { at: '2027-02-01T00:00:00Z', reason: 'QTE_ERR' });
    await announce(invoice, 202);
    expect(await announce(invoice, 299)).toMatchObject({ buyer_status: 'approved', care_reason: null });
    const events = (await read(invoice.id, '/events')).data.filter(({ type }) => type === 'invoice.answered');
    expect(events.map(({ data }) => data.answer.code).sort()).toEqual([
      '200',
      '202',
      '203',
      '205',
      '207',
      '299',
    ]);
  });

  it("sends a platform's rejection to care, and keeps it from the invoice that replaces it", async () => {
    const invoice = await delivered();
    expect(await announce(invoice, 213, { reason: 'REJ_ADR' })).toMatchObject({
      status: 'accepted',
      buyer_status: 'rejected',
      care_reason: 'rejected',
      error: { message: expect.stringContaining('REJ_ADR') },
    });
    gateway.time.advance(250);
    const replacement = await delivered({ number: invoice.number, buyer_reference: 'corrected' });
    expect(await announce(replacement, 204)).toMatchObject({ buyer_status: 'in_process', care_reason: null });
  });

  it.each([
    [213, 'DOUBLON', 'The first one stands'],
    [200, 'NON_TRANSMISE', 'no platform'],
  ])('flags %i %s without undoing the delivery', async (code, reason, words) => {
    const invoice = await delivered();
    await fault({ kind: 'lifecycle', number: invoice.number, code, with: { reason } });
    await gateway.runUntil(async () => (await read(invoice.id)).care_reason, { step: 2000 });
    expect(await read(invoice.id)).toMatchObject({
      status: 'accepted',
      buyer_status: 'delivered',
      care_reason: 'warned',
      error: { message: expect.stringContaining(words) },
    });
    const again = frenchInvoice({ number: invoice.number, buyer_reference: 'other' });
    expect((await gateway.api.post('/invoices', { invoice: again })).status).toBe(409);
  });
});

describe('payments', () => {
  const line = (unit_price, rate) => ({
    name: 'Service',
    quantity: 1,
    unit_price,
    vat: { category: 'S', rate },
  });
  /** 120.00 at 20% and 105.50 at 5.5%. */
  const twoRates = (changes = {}) => delivered({ lines: [line(100, 20), line(100, 5.5)], ...changes });
  const pay = (invoice, body?, headers?) =>
    gateway.api.post(`/invoices/${invoice.id}/payments`, body, headers);
  const shares = ({ body }) => Object.fromEntries(body.by_rate.map(({ rate, amount }) => [rate, amount]));

  it('reports a part, a refund and the rest, each split by VAT rate', async () => {
    const invoice = await twoRates();
    const part = await pay(invoice, { amount: 100, date: '2026-12-20' });
    expect(part).toMatchObject({
      status: 202,
      body: { amount: '100.00', currency: 'EUR', status: 'queued' },
    });
    expect(shares(part)).toEqual({ 20: '53.22', 5.5: '46.78' });
    expect(shares(await pay(invoice, { amount: '-10,00' }))).toEqual({ 20: '-5.32', 5.5: '-4.68' });
    const rest = await pay(invoice, { amount: null, date: null, reference: null, by_rate: null });
    expect(shares(rest)).toEqual({ 20: '72.10', 5.5: '63.40' });

    await until(rest.body, 'accepted');
    expect((await read(invoice.id, '/payments')).data).toMatchObject(
      ['100.00', '-10.00', '135.50'].map((amount) => ({ amount, status: 'accepted' })),
    );
    expect(await gateway.sandbox.documents(route, `${invoice.number}#212`)).toMatchObject(
      Array(3).fill({ filed: 1 }),
    );
    expect(await read(part.body.id, '/xml')).toMatch(
      />20261220000000<.*>53\.22<.*>20\.00<.*>46\.78<.*>5\.50</s,
    );
    expect((await read(part.body.id, '/events')).data.at(-1).type).toBe('payment.accepted');
    expect((await gateway.api.get(`/invoices?number=${invoice.number}`)).body.data).toHaveLength(1);
  });

  it('is safe to repeat, by reference, by key or by amount and day', async () => {
    const invoice = await twoRates();
    const key = { 'idempotency-key': `key-${serial}` };
    for (const [body, headers, status] of [
      [{ amount: 10 }, undefined, 200],
      [{ amount: 10, reference: 'bank-1' }, undefined, 200],
      [{ amount: 10 }, key, 202],
    ] as const) {
      const first = await pay(invoice, body, headers);
      expect(first.status).toBe(202);
      expect(await pay(invoice, body, headers)).toMatchObject({ status, body: { id: first.body.id } });
    }
    expect((await pay(invoice, { amount: 11, reference: 'bank-1' })).status).toBe(409);
    expect((await pay(invoice, { amount: 11 }, key)).status).toBe(422);
    expect((await read(invoice.id, '/payments')).data).toHaveLength(3);
  });

  it('lets no race pay more than is owed', async () => {
    const invoice = await twoRates();
    const answers = await Promise.all(
      ['a', 'b', 'c', 'd', 'a'].map((reference) => pay(invoice, { amount: 100, reference })),
    );
    expect(answers.filter(({ status }) => status === 202)).toHaveLength(2);
    expect((await read(invoice.id, '/payments')).data).toHaveLength(2);
  });

  it('survives a lost reply, and frees the amount of a payment that is rejected', async () => {
    const invoice = await twoRates();
    await fault({ kind: 'reject', number: `${invoice.number}#212`, code: 'InvoiceLCAmountError', count: 1 });
    await until((await pay(invoice, { reference: 'all' })).body, 'rejected');
    await fault({ kind: 'lost_reply', operation: 'send', count: 1 });
    await until((await pay(invoice, { reference: 'all' })).body, 'accepted');
    expect(await gateway.sandbox.documents(route, `${invoice.number}#212`)).toMatchObject([
      { filed: 0 },
      { copies: 1, filed: 1 },
    ]);
    expect(await read(invoice.id)).toMatchObject({ status: 'accepted', care_reason: null });
  });

  it('leaves an advance out of what is due, and pays a credit note out', async () => {
    const final = await twoRates({ prepaid_amount: '25.50' });
    expect((await pay(final)).body.amount).toBe('200.00');
    const preceding_invoices = [{ number: final.number, issue_date: final.issue_date }];
    expect((await pay(await twoRates({ type: 'credit_note', preceding_invoices }))).body.amount).toBe(
      '-225.50',
    );
  });

  it('says what is wrong with a payment, and stores nothing', async () => {
    const invoice = await twoRates();
    for (const [body, slug, words] of [
      [{ amount: '225.51' }, 'overpayment', 'from 0.00 to 225.50'],
      [{ amount: -1 }, 'overpayment', '0.00 is paid'],
      [{ by_rate: [{ rate: 20, amount: 121 }] }, 'overpayment', 'At 20%'],
      [{ by_rate: [{ rate: 10, amount: 1 }] }, 'invalid-payment', '20, 5.5'],
      [{ amount: 2, by_rate: [{ rate: '20.00', amount: 1 }] }, 'invalid-payment', 'adds up to 1.00'],
      [{ amount: 0 }, 'invalid-payment', 'zero'],
      [{ date: '2099-01-01' }, 'invalid-payment', 'future'],
      [{ amount: '1,234' }, 'invalid-request', 'amount must be'],
      [{ amount: { value: 1 } }, 'invalid-request', 'amount must be'],
      [{ by_rate: [{ rate: 20 }] }, 'invalid-request', 'amount must be'],
      [{ date: '03/04/2026' }, 'invalid-request', 'YYYY-MM-DD'],
    ] as const) {
      expect((await pay(invoice, body)).body).toMatchObject({
        type: expect.stringContaining(slug),
        detail: expect.stringContaining(words),
      });
    }
    expect((await read(invoice.id, '/payments')).data).toEqual([]);
    expect((await pay(await submit())).status).toBe(409);
    expect((await (await gateway.createClient()).post(`/invoices/${invoice.id}/payments`)).status).toBe(404);

    const peppol = await gateway.api.post('/invoices', {
      route: 'PEPPOL',
      invoice: frenchInvoice({ extensions: null, buyer_reference: 'B', notes: null }),
    });
    expect((await pay(peppol.body)).body.detail).toBe('PEPPOL takes no reports of payments.');
    await gateway.api.post(`/invoices/${peppol.body.id}/cancel`);
  });
});

describe('receiving', () => {
  async function newBuyer() {
    const siren = newSiren();
    const api = await gateway.createClient();
    await api.post('/credentials', { route, seller: siren, receive: true });
    const items = async () => (await api.get('/inbox?limit=500')).body.data;
    return {
      siren,
      api,
      items,
      arrives: (content, { count = 1, ...more }: any = {}) =>
        fault({
          kind: 'incoming',
          count,
          with: { to: siren, content: Buffer.from(content).toString('base64'), ...more },
        }),
      inbox: (count, step = 2000) =>
        gateway.runUntil(async () => (await items()).length >= count && items(), { step }),
      syncError: async () => (await api.get('/inbox/sync')).body.data[0]?.error,
    };
  }

  it("brings an invoice to its buyer, and the buyer's replies back", async () => {
    const buyer = await newBuyer();
    const invoice = await delivered({ buyer: company(buyer.siren) });
    const [item] = await buyer.inbox(1);
    expect(item).toMatchObject({
      number: invoice.number,
      seller: invoice.seller,
      total: '521.96',
      sha256: invoice.sha256,
    });

    const reply = (verb, body?) => buyer.api.post(`/inbox/${item.id}/${verb}`, body);
    async function heard(verb, body, buyer_status) {
      expect((await reply(verb, body)).status).toBe(202);
      await gateway.runUntil(async () => (await read(invoice.id)).buyer_status === buyer_status, {
        step: 2000,
      });
    }
    await heard('dispute', { reason: 'qte_err', note: '2 <b>cartons</b> & non 3' }, 'disputed');
    expect((await read(invoice.id, '/answers')).data.at(-1).reason).toBe('QTE_ERR: 2 <b>cartons</b> & non 3');
    await heard('approve', undefined, 'approved');
    expect((await reply('approve')).status).toBe(200);
    for (const body of [undefined, { reason: 'QTE_ERR' }])
      expect((await reply('refuse', body)).body.detail).toContain('one of: TX_TVA_ERR');
    await heard('refuse', { reason: 'TRANSAC_INC' }, 'refused');

    expect(await read(invoice.id)).toMatchObject({ status: 'accepted', care_reason: 'refused_by_buyer' });
    expect((await reply('approve')).status).toBe(409);
    expect((await buyer.api.get(`/inbox/${item.id}/replies`)).body.data).toMatchObject(
      ['dispute', 'approval', 'refusal'].map((kind) => ({ kind, status: 'accepted' })),
    );
    expect((await buyer.api.get('/invoices')).body.data).toEqual([]);
  });

  it('brings a self-billed invoice to its seller, whose reply reaches the buyer', async () => {
    const seller = await newBuyer();
    await gateway.api.post('/credentials', { route, seller: seller.siren, client_id: 'sandbox-200000008' });
    const invoice = await delivered({ type_code: '389', seller: company(seller.siren) });
    const [item] = await seller.inbox(1);
    await seller.api.post(`/inbox/${item.id}/approve`);
    await gateway.runUntil(async () => (await read(invoice.id)).buyer_status === 'approved', { step: 2000 });
  });

  it.each([
    ['with cursors', [], 110],
    ['without cursors', ['no_cursors'], 60],
  ])('pages to the end on a platform %s, downloading each original once', async (_, kinds, count) => {
    const buyer = await newBuyer();
    for (const kind of kinds) await fault({ kind });
    await buyer.arrives('<a/>', { count: count - 20 });
    gateway.time.advance(1);
    await buyer.arrives('<a/>', { count: 20, every_ms: 0 });
    const items = await buyer.inbox(count);
    gateway.time.advance(2000);
    await gateway.settle();

    expect(await buyer.items()).toHaveLength(count);
    const downloads = calls('flow').filter(({ request }) =>
      items.some(({ rail_id }) => rail_id === request.params.flowId),
    );
    expect(downloads.map(({ request }) => request.query.get('docType'))).toEqual(
      Array(count).fill('Original'),
    );
  });

  it('says so when more flows share an instant than a platform without cursors will show', async () => {
    const buyer = await newBuyer();
    await fault({ kind: 'no_cursors' });
    await buyer.arrives('<a/>', { count: 26, every_ms: 0 });
    expect(await gateway.runUntil(buyer.syncError)).toMatchObject({ code: 'search-incomplete' });
    await gateway.sandbox.clearFaults();
    await buyer.inbox(26, MINUTE);
  });

  it('finds a flow that is listed after a newer one', async () => {
    const buyer = await newBuyer();
    await buyer.arrives('<a/>');
    await buyer.inbox(1);
    await buyer.arrives('<a/>', { count: 2, every_ms: 30 * MINUTE });
    expect(await buyer.inbox(3)).toHaveLength(3);
  });

  it('lets the other flows pass one that cannot be downloaded, and fetches it later', async () => {
    const buyer = await newBuyer();
    await gateway.settle();
    await buyer.arrives('<a/>', { count: 3, every_ms: 120 * MINUTE });
    await fault({
      kind: 'outage',
      status: 404,
      operation: 'flow',
      seller: (await buyer.api.get('/credentials')).body.data[0].seller,
      count: 1,
    });
    expect(await buyer.inbox(2)).toHaveLength(2);
    expect((await buyer.syncError()).message).toContain('could not be downloaded');
    await buyer.inbox(3, MINUTE);
  });

  it('keeps and flags what it cannot read, a lifecycle message included', async () => {
    const buyer = await newBuyer();
    await buyer.arrives('%PDF-1.7 cut short', { syntax: 'Factur-X' });
    await buyer.arrives('<broken', { syntax: 'CDAR' });
    const items = await buyer.inbox(2);
    expect(items).toMatchObject([{ verdict: 'unreadable' }, { verdict: 'unreadable' }]);
    expect((await buyer.api.post(`/inbox/${items[0].id}/approve`)).status).toBe(422);
  });

  describeWithReference('an official Factur-X invoice', () => {
    it('is kept as a PDF, read from its XML, and can be approved', async () => {
      const buyer = await newBuyer();
      const pdf = readReference('fr-pa/samples/factur-x/UC1_F202500003_00-INV_20250701.pdf');
      await buyer.arrives(pdf, { syntax: 'Factur-X' });
      const [item] = await buyer.inbox(1);
      expect(item).toMatchObject({ verdict: 'valid', number: 'F202500003', total: '12000.00' });
      expect((await buyer.api.get(`/inbox/${item.id}/original`)).bytes.equals(pdf)).toBe(true);
      expect((await buyer.api.get(`/inbox/${item.id}/json`)).body.invoice.number).toBe('F202500003');
      const approval = await buyer.api.post(`/inbox/${item.id}/approve`);
      expect(await gateway.runUntilStatus(approval.body.id, 'accepted', { api: buyer.api })).toMatchObject({
        verdict: 'valid',
      });
    });
  });
});

describeWithReference('the official French files', () => {
  it('delivers every valid sample, renumbered, and reports its payment', async () => {
    const invoices: any[] = [];
    for (const syntax of ['ubl', 'cii']) {
      for (const name of readdirSync(referencePath('fr-pa/samples', syntax))) {
        if (name === 'F202500001_INV_20250201_UBL.xml') continue;
        const xml = readReference('fr-pa/samples', syntax, name).toString();
        const renumbered = xml.replaceAll(/F20\d{7}/.exec(name)![0], `S-${++serial}`);
        invoices.push((await gateway.api.post('/invoices/xml', renumbered)).body);
      }
    }
    expect(invoices).toMatchObject(Array(12).fill({ route, verdict: 'valid' }));
    for (const invoice of invoices) await until(invoice, 'accepted');
    const payments = await Promise.all(
      invoices.map(({ id }) => gateway.api.post(`/invoices/${id}/payments`)),
    );
    for (const { body } of payments)
      expect(await until(body, 'accepted')).toMatchObject({ verdict: 'valid' });
  });

  it('has made only calls, and heard only replies, that the API descriptions allow', () => {
    const described = (name) =>
      JSON.parse(readReference(`fr-pa/openapi/afnor-${name}-service-1.3.0.json`).toString());
    const [flow, directory] = [described('flow'), described('directory')];
    // Defects of the descriptions: every known code matches twice, and two statuses are longer than allowed.
    flow.components.schemas.ReasonCode = { type: 'string' };
    delete directory.components.schemas.directoryLineStatus.maxLength;
    delete directory.components.schemas.uniqueDirectoryLineStatus.maxLength;

    const exchanges = gateway.sandbox.exchanges.filter((exchange) => exchange.route === route);
    expect(new Set(exchanges.map(({ operation }) => operation)).size).toBe(6);
    expect(openApiChecker(flow, '/flow-service')(exchanges)).toEqual([]);
    expect(openApiChecker(directory, '/directory-service')(exchanges)).toEqual([]);
  });
});
