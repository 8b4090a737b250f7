import fc from 'fast-check';
import { EXAMPLE } from './invoices';

/** Free text in {@link FULL}, and so somewhere to try a long one. */
const TEXT = 'text 1';

const texts = (names: string) => Object.fromEntries(names.split(' ').map((name) => [name, TEXT]));
const address = { ...texts('street street_2 street_3 city postal_code'), region: 'RO-CJ', country: 'RO' };
const party = { ...texts('name trading_name'), address, contact: texts('name phone email') };
const vat = { category: 'S', rate: '21' };
const adjustment = { amount: '1.00', reason: TEXT };

/** A valid invoice that uses nearly every field. */
export const FULL = JSON.parse(
  JSON.stringify({
    ...EXAMPLE,
    ...texts('number buyer_reference project_reference contract_reference order_reference payment_terms'),
    ...texts(
      'sales_order_reference receipt_reference despatch_reference tender_reference accounting_reference',
    ),
    invoiced_object: { id: TEXT },
    preceding_invoices: [{ number: TEXT }],
    notes: [{ text: TEXT }],
    attachments: [
      { ...texts('id description url filename'), content: 'YQ==', media_type: 'application/pdf' },
    ],
    seller: { ...party, vat_id: 'RO99999917', legal_information: TEXT },
    buyer: { ...party, vat_id: 'RO99999925' },
    payee: { name: 'Factor' },
    tax_representative: { name: TEXT, vat_id: 'RO99999933', address },
    delivery: { name: TEXT, address },
    allowances: [{ ...adjustment, vat }],
    charges: [{ ...adjustment, vat }],
    payment: {
      ...EXAMPLE.payment,
      ...texts('means_text reference account_name'),
      other_accounts: [texts('account_id account_name')],
    },
    lines: [
      {
        ...EXAMPLE.lines[0],
        ...texts('name description note accounting_reference order_line_reference seller_item_id'),
        allowances: [adjustment],
        charges: [adjustment],
        attributes: [texts('name value')],
      },
    ],
  }),
);

const pathsOf = (value, path = ''): [string, unknown][] =>
  Object.entries(typeof value === 'object' ? value : {}).flatMap(([key, member]) => [
    [path + key, member],
    ...pathsOf(member, `${path}${key}/`),
  ]);

export const FREE_TEXTS = [
  'payee/name',
  ...pathsOf(FULL).flatMap(([path, value]) => (value === TEXT ? path : [])),
];

/** A copy with one field set, unless the part that holds it is gone. */
export function withValue(invoice, path: string, value) {
  const copy = JSON.parse(JSON.stringify(invoice));
  const steps = path.split('/');
  const parent = steps.slice(0, -1).reduce((part, step) => part?.[step], copy);
  if (parent) parent[steps.at(-1)!] = value;
  return copy;
}

const decimal = (max: number, places: number, min = 0) =>
  fc.integer({ min, max }).map((units) => (units / 10 ** places).toFixed(places));

const anyVat = fc.constantFrom(
  vat,
  vat,
  { category: 'S', rate: '11' },
  { category: 'Z' },
  { category: 'E', exemption_reason: 'Scutit' },
  ...['AE', 'K', 'G', 'O'].map((category) => ({ category })),
);

const anyLine = fc.record({
  name: fc.constant('Marfă'),
  quantity: decimal(99_999, 3, -2000),
  unit_price: decimal(9_999_999, 4),
  vat: anyVat,
});

const anyText = fc
  .tuple(
    fc.constantFrom('1', 'ș', '😀', '<&', ' a  ', 'a\n', '#A#', '\u00A0', '\u0007'),
    fc.constantFrom(1, 10, 20, 50, 100, 150, 200),
  )
  .map(([piece, times]) => piece.repeat(times));

const setting = (path: string | string[], ...values) =>
  fc.tuple(fc.constantFrom(...[path].flat()), fc.constantFrom(...values));
const addresses = (field) =>
  ['seller', 'buyer', 'tax_representative', 'delivery'].map((role) => `${role}/address/${field}`);

const anyChange = fc.oneof(
  fc.tuple(fc.constantFrom(...FREE_TEXTS), anyText),
  fc.tuple(fc.constantFrom(...pathsOf(FULL).map(([path]) => path)), fc.constant(null)),
  fc.tuple(fc.constant('lines'), fc.array(anyLine, { minLength: 1, maxLength: 5 })),
  setting('type', 'credit_note', 'correction', 'advance'),
  setting('type_code', '389', '751', '393', '261'),
  setting('vat_point', 'issue', 'supply', 'payment'),
  setting('prices_include_vat', true),
  setting('prepaid_amount', '10.00'),
  setting(
    'payment',
    { means: '48', card: { number: '1234', holder: 'A' } },
    { means: '10' },
    { reference: 'R' },
  ),
  setting(addresses('region'), 'RO-B', 'Iași', 'RO-XX', 'B'),
  setting(addresses('city'), 'Sector 2', 'SECTOR7'),
  setting(addresses('country'), 'DE', 'MD'),
  setting(['seller/tax_id', 'buyer/tax_id', 'seller/legal_id', 'buyer/legal_id'], '99999917', 'J40/1/2020'),
);

const anyCurrency = fc.constantFrom(
  {},
  {},
  { currency: 'EUR', vat_currency: 'RON', exchange_rate: '5.0812' },
  { vat_currency: 'EUR', exchange_rate: '0.2' },
  { currency: 'USD', vat_currency: 'EUR', exchange_rate: '0.9' },
);

/** Invoices on both sides of every demand of CIUS-RO. */
export const variations = fc
  .tuple(anyCurrency, fc.array(anyChange, { maxLength: 6 }))
  .map(([currency, changes]) =>
    changes.reduce((invoice, [path, value]) => withValue(invoice, path, value), { ...FULL, ...currency }),
  );
