import { readdirSync } from 'node:fs';
import { parseXml } from '#rail-sdk';
import { describeWithReference, readReference, referencePath } from '#test/reference';
import { SAMPLE, withField } from '../../test/invoices';
import { format } from './format';

const NOW = new Date('2026-12-01T12:00:00Z');

const read = (xml, context = {}) =>
  format.read(parseXml(Buffer.from(xml)), { mode: 'sandbox', now: NOW, options: {}, ...context });
const rules = (xml, context = {}) => read(xml, context).findings.map(({ rule }) => rule);
const padded = (xml, size) => xml + ' '.repeat(size - Buffer.byteLength(xml));
const WITH_ATTACHMENT = SAMPLE.replace('</Faktura>', '<Zalacznik/></Faktura>');

describe('reading FA(3)', () => {
  it('summarises our sample, and finds nothing wrong with it even for a live client', () => {
    expect(read(SAMPLE, { mode: 'live' })).toEqual({
      findings: [],
      reading: {
        identity: 'VAT FV/2026/03/001',
        carriage: 'any',
        details: {},
        summary: {
          type: 'invoice',
          number: 'FV/2026/03/001',
          issueDate: '2026-03-27',
          supplyDate: '2026-03-26',
          seller: { id: 'PL1234563218', name: 'Przykładowa Palarnia Kawy sp. z o.o.' },
          buyer: { id: 'PL9876543210', name: 'Przykładowa Kawiarnia sp. z o.o.' },
          currency: 'PLN',
          total: '1476.00',
        },
      },
    });
  });

  it('takes no other version of the form', () => {
    expect(format.accepts(parseXml(SAMPLE).root)).toBe(true);
    expect(format.accepts(parseXml(SAMPLE.replace('2025/06/25/13775', '2023/06/29/12648')).root)).toBe(false);
  });

  it('tells invoices apart as KSeF does: by kind and number, however spaced', () => {
    const identity = (xml) => read(xml).reading.identity;
    expect(identity(withField('P_2', ' FV \n 1 '))).toBe(identity(withField('P_2', 'FV 1')));
    expect(identity(withField('RodzajFaktury', 'ROZ'))).not.toBe(identity(SAMPLE));
  });

  it.each([
    ['<KodUE>EL</KodUE><NrVatUE>123456789</NrVatUE>', 'EL123456789'],
    ['<KodKraju>US</KodKraju><NrID>12-345</NrID>', 'US12-345'],
    ['<BrakID>1</BrakID>', null],
  ])('reads the buyer %s', (identifier, id) => {
    expect(read(SAMPLE.replace('<NIP>9876543210</NIP>', identifier)).reading.summary.buyer.id).toBe(id);
  });

  it.each([
    ['a byte-order mark', `\uFEFF${SAMPLE}`],
    ['UTF-16', Buffer.from(`\uFEFF${SAMPLE.replace('UTF-8', 'UTF-16')}`, 'utf16le')],
    ['a stylesheet instruction', SAMPLE.replace('<Faktura', '<?xml-stylesheet href="fa.xsl"?><Faktura')],
  ])('sends a file with %s as clean UTF-8', (_, saved) => {
    expect(Buffer.from(read(saved).reading.bytes).toString()).toBe(SAMPLE);
  });

  it.each([
    ['P_1', '2026-02-30', '/Faktura/Fa/P_1 (line 35)'],
    ['P_6', '26.03.2026', '/Faktura/Fa/P_6 (line 37)'],
    ['P_2', '', '/Faktura/Fa/P_2 (line 36)'],
    ['P_15', '1476,00', '/Faktura/Fa/P_15 (line 40)'],
    ['NIP', 'PL1234563218', '/Faktura/Podmiot1/DaneIdentyfikacyjne/NIP (line 11)'],
    ['RodzajFaktury', 'constructor', '/Faktura/Fa/RodzajFaktury (line 57)'],
  ])('refuses %s = "%s" and says where', (field, value, path) => {
    expect(read(withField(field, value))).toEqual({
      findings: [
        expect.objectContaining({ severity: 'error', path, message: expect.stringContaining(field) }),
      ],
    });
  });
});

describe("KSeF's own restrictions", () => {
  it('refuses a future date by the day in Poland', () => {
    expect(rules(SAMPLE, { now: new Date('2026-03-26T22:59:59Z') })).toEqual(['KSEF-FUTURE-DATE']);
    expect(rules(SAMPLE, { now: new Date('2026-03-26T23:00:00Z') })).toEqual([]);
  });

  it.each([
    [1_000_000, SAMPLE],
    [3_000_000, WITH_ATTACHMENT],
  ])('takes %d bytes, and not one more', (limit, xml) => {
    expect(rules(padded(xml, limit))).toEqual([]);
    expect(rules(`\uFEFF${padded(xml, limit)}`)).not.toContain('KSEF-SIZE');
    expect(rules(padded(xml, limit + 1))).toContain('KSEF-SIZE');
  });

  it.each([
    ['\u007F', '007F'],
    ['\u0084', '0084'],
    ['&#x9F;', '009F'],
    ['\uFDD0', 'FDD0'],
    ['\u{10FFFE}', '10FFFE'],
    ['<!-- \u0086 -->', '0086'],
  ])('refuses the character in %j', (text, codePoint) => {
    expect(read(withField('P_7', `Kawa${text}`)).findings).toEqual([
      expect.objectContaining({
        message: expect.stringContaining(`U+${codePoint}`),
        path: expect.stringContaining('line 60'),
      }),
    ]);
  });

  it('allows the characters beside the forbidden ones', () => {
    expect(rules(withField('P_7', 'Kawa~\u0085\u00A0\uFDCF\uFDF0\u{1F600}'))).toEqual([]);
  });

  it('refuses XML 1.1', () => {
    expect(rules(SAMPLE.replace('version="1.0"', 'version="1.1"'))).toEqual(['KSEF-XML-VERSION']);
  });

  it.each(['1234563218', '9876543210'])('checks the digit of %s only for a live client', (nip) => {
    const mistyped = SAMPLE.replace(nip, `${nip.slice(0, 9)}5`);
    expect(rules(mistyped, { mode: 'live' })).toEqual(['KSEF-NIP-CHECKSUM']);
    expect(rules(mistyped, { mode: 'test' })).toEqual([]);
  });
});

describe('sending options', () => {
  const rejected = 'ab'.repeat(32);

  it('sends a technical correction offline and on its own', () => {
    expect(read(SAMPLE, { options: { technical_correction_of: rejected } }).reading).toMatchObject({
      carriage: 'single',
      details: { offlineMode: true, hashOfCorrectedInvoice: Buffer.alloc(32, 0xab).toString('base64') },
    });
  });

  it.each([
    [{ offline: 'yes' }, SAMPLE],
    [{ technical_correction_of: 'FV/1' }, SAMPLE],
    [{ technical_correction_of: rejected, offline: 'false' }, SAMPLE],
    [{ technical_correction_of: rejected }, WITH_ATTACHMENT],
  ])('refuses %j', (options, xml) => {
    expect(rules(xml, { options })).toContain('KSEF-OPTION');
  });
});

describeWithReference("the Ministry's examples", () => {
  it('are all read, and only warned about for their invented KSeF numbers', () => {
    const results = readdirSync(referencePath('pl-ksef/samples')).map((name) =>
      read(readReference('pl-ksef/samples', name), { mode: 'live' }),
    );
    expect(new Set(results.map(({ reading }) => reading.summary.type))).toEqual(
      new Set(['invoice', 'correction', 'advance']),
    );
    expect(
      new Set(results.flatMap(({ findings }) => findings.map(({ rule, severity }) => `${severity} ${rule}`))),
    ).toEqual(new Set(['warning KSEF-NUMBER-CHECKSUM']));
  });
});
