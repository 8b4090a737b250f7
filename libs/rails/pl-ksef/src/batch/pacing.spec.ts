import fc from 'fast-check';
import { afterBatch } from './pacing';

const HOUR = 3_600_000;
const allowing = (limit) => [{ seconds: 3600, limit }];

/** When batches leave, if each is wanted `gap` ms after the one before it left. */
function departures(gaps, perHour) {
  let pace;
  let now = 0;
  return gaps.map((gap) => {
    now = Math.max(now + gap, pace?.nextAt ?? 0);
    pace = afterBatch(pace, now, allowing(perHour));
    return now;
  });
}

describe('the pace of batch sessions', () => {
  it('opens with a burst of five, then settles to one every 75 seconds', () => {
    const seconds = departures(Array(8).fill(0), 54).map((at) => at / 1000);
    expect(seconds).toEqual([0, 2, 8, 22, 52, 75, 150, 225]);
  });

  it('never meets the hourly cap, whatever the cap and the traffic', () => {
    const gaps = fc.array(fc.oneof({ weight: 30, arbitrary: fc.constant(0) }, fc.nat(HOUR / 4)), {
      minLength: 300,
      maxLength: 300,
    });
    fc.assert(
      fc.property(gaps, fc.integer({ min: 3, max: 120 }), (wanted, perHour) => {
        const times = departures(wanted, perHour);
        expect(times.slice(perHour).every((at, earlier) => at - times[earlier] > HOUR + 1000)).toBe(true);
      }),
      { seed: 60 },
    );
  });

  it('owes nothing for full batches that did not wait their turn', () => {
    let pace;
    for (let sent = 0; sent < 20; sent++) pace = afterBatch(pace, 0, allowing(54));
    expect(pace.nextAt).toBe(75_000);
  });
});
