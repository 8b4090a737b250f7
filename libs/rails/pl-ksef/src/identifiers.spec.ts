import fc from 'fast-check';
import { hasNipChecksum, isKsefNumber } from './identifiers';

const NUMBER = '5265877635-20250826-0100001AF629-AF';
const replaceAt = (text, position, character) =>
  text.slice(0, position) + character + text.slice(position + 1);

describe('a KSeF number', () => {
  it.each([NUMBER, '5265877635-20250916-0200A0D6723E-C2', '5265877635-20230826-010000-1AF629-00'])(
    'may be %s',
    (number) => expect(isKsefNumber(number)).toBe(true),
  );

  it.each(['', NUMBER.toLowerCase(), `${NUMBER}0`, NUMBER.replace(/AF$/, 'AE')])('is not "%s"', (number) =>
    expect(isKsefNumber(number)).toBe(false),
  );

  it('fails its checksum after any one mistyped character', () => {
    fc.assert(
      fc.property(fc.nat(34), fc.constantFrom(...'0123456789ABCDEF'), (position, character) => {
        const typed = replaceAt(NUMBER, position, character);
        expect(isKsefNumber(typed)).toBe(typed === NUMBER);
      }),
      { seed: 7, numRuns: 500 },
    );
  });
});

describe('a NIP', () => {
  it('fails its checksum after any one mistyped digit', () => {
    for (let position = 0; position < 10; position++) {
      const valid = [...'0123456789']
        .map((digit) => replaceAt('5265877635', position, digit))
        .filter(hasNipChecksum);
      expect(valid).toEqual(['5265877635']);
    }
  });
});
