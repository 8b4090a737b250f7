import fc from 'fast-check';
import { toCsv } from './csv';

const cell = (text: string | null) => toCsv([[text]]).slice(1, -2);

it.each([
  ['=1+1', `"'=1+1"`],
  ['@SUM(A1)', `"'@SUM(A1)"`],
  ['  +48 12', `"'  +48 12"`],
  ['-2+3', `"'-2+3"`],
  ['Acme;=1+1', `"Acme;'=1+1"`],
  ['Acme\n=1+1', `"Acme\n'=1+1"`],
  ['Say "no", Żuraw', `"Say ""no"", Żuraw"`],
  ['-12.50', '-12.50'],
  [null, ''],
])('writes %j as %s', (text, written) => {
  expect(cell(text)).toBe(written);
});

it('starts no cell with a formula, whichever separator the spreadsheet splits at', () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@;"\t\r\n a1') });
  fc.assert(
    fc.property(text, (given) => {
      for (const piece of cell(given).split(/[;\t\r\n]/))
        expect(piece).not.toMatch(/^[\s"]*([=+@]|-(?!\d+$))/);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
