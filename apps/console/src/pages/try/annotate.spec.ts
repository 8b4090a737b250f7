import { annotate } from './annotate';

const INVOICE = { number: '1', seller: { name: 'A' }, lines: [{ unit: 'C62' }, { unit: 'HOURS' }] };

function lineOf(text: string, path: string) {
  const { lines, general } = annotate(text, [{ path } as any]);
  return general.length > 0 ? 'general' : lines.find(({ findings }) => findings.length > 0)!.text.trim();
}

describe.each([
  ['a request body', JSON.stringify({ invoice: INVOICE }, null, 2)],
  ['a bare invoice with Windows line ends', JSON.stringify(INVOICE, null, 2).replaceAll('\n', '\r\n')],
])('in %s', (_, text) => {
  it.each([
    ['/invoice/lines/1/unit', '"unit": "HOURS"'],
    ['/invoice/seller/address/city', '"seller": {'],
    ['', 'general'],
  ])('puts a finding at %j beside %s', (path, line) => {
    expect(lineOf(text, path)).toBe(line);
  });
});

it('shows only the lines around a finding in a long document', () => {
  const xml = Array.from({ length: 1000 }, (_, index) => `<n${index + 1}/>`).join('\n');
  expect(lineOf(xml, '/Invoice/n700 (line 700)')).toBe('<n700/>');
  expect(annotate(xml, [{ path: '/Invoice (line 700)' } as any]).lines).toHaveLength(11);
  expect(lineOf(xml, '/Invoice')).toBe('general');
  expect(lineOf(xml, '/Invoice (line 1001)')).toBe('general');
});
