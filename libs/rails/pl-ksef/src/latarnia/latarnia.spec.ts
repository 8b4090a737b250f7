import { notices } from './notices';

const at = (local) => new Date(`2025-${local}:00+02:00`);
const outage = (kind, start, end, seen = end) => ({
  ...{ id: start, kind, title: kind },
  ...{ startsAt: at(start), endsAt: end && at(end), seenAt: at(seen) },
});

/** Tuesday to Saturday, as in the Ministry's example. */
const failure = outage('FAILURE', '07-08T10:00', '07-12T12:00');
const overnight = outage('MAINTENANCE', '07-07T22:00', '07-09T02:00');
const lasting = outage('FAILURE', '07-08T10:00', null, '07-09T09:00');
const total = outage('TOTAL_FAILURE', '07-15T10:00', '07-16T10:00');

it.each([
  ['issued in a failure', [failure], '07-09', '07-09T12:00', '07-22'],
  ['open when it began', [failure], '07-07', '07-07T12:00', '07-22'],
  ['issued in it and taken in afterwards', [failure], '07-10', '07-20T12:00', '07-22'],
  ['overdue when it began', [failure], '07-04', '07-04T12:00', '07-07'],
  ['perhaps issued just after it', [failure], '07-12', '07-12T13:00', '07-14'],
  [
    'caught by a second failure',
    [failure, outage('FAILURE', '07-22T10:00', '07-22T11:00')],
    '07-09',
    '07-09T12:00',
    '07-31',
  ],
  ['in a failure without an end', [lasting], '07-08', '07-08T12:00', '07-18'],
  ['issued since that was last seen', [lasting], '07-10', '07-10T12:00', '07-11'],
  [
    'under a failure that is yet to begin',
    [outage('FAILURE', '07-09T10:00', null, '07-08T13:00')],
    '07-08',
    '07-08T12:00',
    '07-09',
  ],
  ['taken in during an unavailability', [overnight], '07-07', '07-07T23:00', '07-10'],
  ['dated on a day that it covers', [overnight], '07-08', '07-11T12:00', '07-10'],
  ['issued before it', [overnight], '07-07', '07-07T21:00', '07-08'],
  ['perhaps issued before it', [overnight], '07-07', '07-08T01:00', '07-08'],
  [
    'in one that ends at midnight',
    [outage('MAINTENANCE', '07-07T22:00', '07-08T00:00')],
    '07-07',
    '07-07T23:00',
    '07-08',
  ],
  ['still open at a total failure', [failure, total], '07-09', '07-09T12:00', undefined],
  ['overdue at a total failure', [total], '07-09', '07-09T12:00', '07-10'],
])('counts the deadline of an invoice %s', (_, outages, issued, takenIn, lastDay) => {
  const { deadline } = notices.recount(outages)({ issueDate: `2025-${issued}`, createdAt: at(takenIn) })!;
  expect(deadline?.lastDay.slice(5)).toBe(lastDay);
});

describe('reading Latarnia', () => {
  const [start, end] = ['2026-02-01T10:00:00+01:00', '2026-02-02T10:00:00Z'];
  const message = (category, type, more = {}) => ({ eventId: 7, category, type, start, version: 1, ...more });

  async function read(mode, body) {
    const ask = jest.fn(async (_: any) => ({
      kind: 'reply',
      status: 200,
      body: Buffer.from(JSON.stringify(body)),
      _,
    }));
    const answer: any = await notices.read({ mode, http: { ask } } as any);
    return { ...answer, url: ask.mock.calls[0][0].url };
  }

  it('pairs the start of a failure with the latest version of its end', async () => {
    const { outages, url } = await read('live', [
      message('FAILURE', 'FAILURE_END', { end, version: 2 }),
      message('FAILURE', 'FAILURE_END', { end: '2026-02-05T10:00:00Z' }),
      message('FAILURE', 'FAILURE_START', { end: null }),
      message('SOMETHING_NEW', 'NEWS'),
    ]);
    expect(url).toBe('https://api-latarnia.ksef.mf.gov.pl/messages');
    expect(outages).toMatchObject([{ kind: 'FAILURE', startsAt: new Date(start), endsAt: new Date(end) }]);
  });

  it("ignores TEST's permanent total failure, and no other", async () => {
    const messages = [message('TOTAL_FAILURE', 'FAILURE_START')];
    expect(await read('test', messages)).toMatchObject({
      outages: [],
      url: expect.stringContaining('-test.'),
    });
    expect((await read('live', messages)).outages).toMatchObject([{ kind: 'TOTAL_FAILURE', endsAt: null }]);
  });

  it('does not take a garbled answer for an empty board', async () => {
    expect((await read('live', { status: 'AVAILABLE' })).kind).toBe('temporary');
  });
});
