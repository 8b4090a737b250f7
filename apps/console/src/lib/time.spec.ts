import { DAY, formatDay, formatInstant, formatSpan, HOUR, MINUTE } from './time';

it.each([
  [59_999, '59 s'],
  [HOUR - 1, '59 min'],
  [HOUR, '1 h'],
  [DAY - 1, '23 h 59 min'],
  [-(2 * DAY + 3 * HOUR + 59 * MINUTE), '2 d 3 h'],
])('rounds %d ms down to %s', (ms, words) => {
  expect(formatSpan(ms)).toBe(words);
});

it("shows a deadline on its last day, in the authority's time", () => {
  expect(formatInstant('2026-12-31T21:59:59.999Z', 'minute', 'Europe/Bucharest')).toBe('31 Dec, 23:59 EET');
  expect(formatDay('2026-12-31')).toBe('31 Dec 2026');
});
