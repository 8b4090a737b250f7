import { caps } from '../caps';
import { countSession, plan } from './plan';

/** A lane on a clock of its own, with rolling counters at 90% of KSeF's caps. */
function newLane() {
  const calls = { invoiceSend: [], batchSession: [] };
  const stored = new Map();
  const store = { get: async (key) => stored.get(key), set: async (key, value) => stored.set(key, value) };
  const allowed = (group) =>
    caps.groups[group].windows.map(({ seconds, limit }) => ({ seconds, limit: Math.floor(limit * 0.9) }));
  const left = (group) =>
    Math.min(
      ...allowed(group).map(
        ({ seconds, limit }) => limit - calls[group].filter((at) => lane.time - at <= seconds * 1000).length,
      ),
    );
  const lane = {
    time: 0,
    calls,
    plan: (backlog) => plan({ any: 0, single: 0, batch: 0, ...backlog }, context),
    async openBatch() {
      calls.batchSession.push(lane.time);
      await countSession(context);
    },
  };
  const now = () => new Date(lane.time);
  const context: any = {
    credential: { context: { type: 'Nip', value: '1234563218' } },
    store,
    shared: store,
    now,
    limits: { allowed, room: async (group) => ({ calls: left(group), at: now() }) },
  };
  return lane;
}

describe('choosing how invoices travel', () => {
  it.each([
    [{ any: 1 }, 'single', 'single'],
    [{ any: 2 }, 'batch', 'wait'],
    [{ batch: 1 }, 'batch', 'wait'],
    [{ batch: 1, any: 1 }, 'batch', 'single'],
    [{ single: 3 }, 'single', 'single'],
    [{ single: 1, any: 3 }, 'batch', 'single'],
    [{ single: 1, any: 500 }, 'batch', 'wait'],
    [{ any: 10_000 }, 'batch', 'batch'],
  ])('%j is %s on an idle lane, and %s right after a batch', async (backlog, idle, busy) => {
    const lane = newLane();
    expect((await lane.plan(backlog)).kind).toBe(idle);
    await lane.openBatch();
    expect((await lane.plan(backlog)).kind).toBe(busy);
  });

  it('sends two invoices a second for two hours, each within 75 seconds', async () => {
    const lane = newLane();
    let queue = [];
    let longestWait = 0;
    for (; lane.time < 7_200_000; lane.time += 500) {
      queue.push(lane.time);
      longestWait = Math.max(longestWait, lane.time - queue[0]);
      const { kind } = await lane.plan({ any: queue.length });
      if (kind === 'batch') await lane.openBatch();
      if (kind === 'single') lane.calls.invoiceSend.push(lane.time);
      queue = kind === 'wait' ? queue : kind === 'single' ? queue.slice(1) : [];
    }
    expect(longestWait).toBeLessThanOrEqual(75_000);
  });
});
