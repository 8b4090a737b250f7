import { type Cause, Halt, type Receiver, type Sync, type SyncOutcome } from '#rail-sdk';
import type { Account, PlatformContext } from '../platform/account';
import { causeOf, temporary, untilHalted } from '../platform/errors';
import { downloadFlow, type Flow } from '../platform/flows';
import { searchAll, updatedAt } from '../platform/search';
import { arrivalsIn } from './arrivals';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
/** Each search starts this long before the newest flow seen, for flows that the platform lists late. */
const OVERLAP_MS = 60 * MINUTE_MS;
/** So many downloads in a row that get no answer mean that the platform is down, not that a flow is broken. */
const MAX_UNANSWERED = 5;

/** Each has its own place in the cursor, since receiving may be switched on long after sending began. */
const STREAMS = {
  // Self-billing swaps the two sides, so both types of each are fetched.
  answers: { flowType: ['CustomerInvoiceLC', 'SupplierInvoiceLC'], firstReachMs: DAY_MS },
  documents: { flowType: ['SupplierInvoice', 'CustomerInvoice'], firstReachMs: 30 * DAY_MS },
};
type Stream = keyof typeof STREAMS;

/** From when each stream is searched next, by the platform's clock. */
type Cursor = Partial<Record<Stream, number>>;

export const receiver: Receiver<Account> = {
  everyMs: (mode) => (mode === 'sandbox' ? 2000 : 5 * MINUTE_MS),
  hasAnswers: true,
  sync: (sync, context) => untilHalted(() => catchUp(sync, context)),
};

async function catchUp(sync: Sync, context: PlatformContext): Promise<SyncOutcome> {
  const cursor = { ...(sync.cursor as Cursor | undefined) };
  const streams: Stream[] = sync.wantsDocuments ? ['answers', 'documents'] : ['answers'];
  for (const stream of streams) {
    const usual = cursor[stream] ?? sync.since.getTime() - STREAMS[stream].firstReachMs;
    cursor[stream] = Math.min(usual, sync.request?.from?.getTime() ?? Infinity);
  }
  if (sync.request) await sync.commit(cursor);

  let outcome: SyncOutcome = { kind: 'synced' };
  for (const stream of streams) {
    const result = await untilHalted(() => fetchSince(cursor[stream] ?? 0, stream, sync, context));
    if (typeof result !== 'number') {
      // Trouble in one stream does not hold up the other.
      if (result.kind !== 'temporary') return result;
      outcome = result;
    } else if (result !== cursor[stream]) {
      cursor[stream] = result;
      await sync.commit(cursor);
    }
  }
  return outcome;
}

/** Stores each flow as it comes, and says where to start next. A flow that fails lets the rest pass, then halts. */
async function fetchSince(
  from: number,
  stream: Stream,
  sync: Sync,
  context: PlatformContext,
): Promise<number> {
  const criteria = { flowDirection: ['In'], flowType: STREAMS[stream].flowType };
  const failures = new Map<string, Halt>();
  let newest = from;
  let unanswered = 0;
  for await (const page of searchAll(context, 'receiving', criteria, from)) {
    newest = Math.max(newest, ...page.map(updatedAt));
    for (const flow of await unstored(page, sync)) {
      if (failures.has(flow.flowId)) continue;
      try {
        const reply = await downloadFlow(context, 'receiving', flow.flowId);
        unanswered = 0;
        if (reply.status === 200) await sync.store(await arrivalsIn(flow, reply.body, context.seller));
        else failures.set(flow.flowId, aboutFlow(flow, causeOf(reply, context.credential)));
      } catch (error) {
        if (!(error instanceof Halt) || error.outcome.kind !== 'temporary' || ++unanswered >= MAX_UNANSWERED)
          throw error;
        failures.set(flow.flowId, aboutFlow(flow, error.outcome));
      }
    }
  }
  const [failure] = failures.values();
  if (failure) throw failure;
  return Math.max(from, Math.min(newest, context.now().getTime()) - OVERLAP_MS);
}

/** A flow that is still pending is listed again when its acknowledgement changes. */
async function unstored(page: readonly Flow[], sync: Sync): Promise<Flow[]> {
  const ready = page.filter(({ acknowledgement }) => acknowledgement.status === 'Ok');
  if (ready.length === 0) return [];
  const known = await sync.known(ready.map(({ flowId }) => flowId));
  return ready.filter(({ flowId }) => !known.has(flowId));
}

const aboutFlow = ({ flowId }: Flow, cause: Cause): Halt =>
  temporary({ ...cause, message: `The flow ${flowId} could not be downloaded. ${cause.message}` });
