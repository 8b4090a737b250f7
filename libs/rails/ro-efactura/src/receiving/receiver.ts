import type { Receiver, Sync, SyncOutcome } from '#rail-sdk';
import { interruptionOf } from '../api/errors';
import { earliestListed, listMessages, OVERLAP_MS, waitForRoom } from '../api/messages';
import { taxNumberIn } from '../identifiers';
import type { AnafContext, AnafCredential } from '../oauth/credential';
import { DAY, MINUTE, SECOND } from '../time';
import { Collector } from './collector';

/** Short enough that a run which is interrupted has little to list again. */
const WINDOW_MS = 7 * DAY;

export const receiver: Receiver<AnafCredential> = {
  everyMs: (mode) => (mode === 'sandbox' ? 5 * SECOND : 15 * MINUTE),
  sync: (sync, context) => receive(sync, context).catch(interruptionOf),
};

/** Oldest first, because those are the nearest to the end of their 60 days. */
async function receive(sync: Sync, context: AnafContext): Promise<SyncOutcome> {
  const cif = taxNumberIn(context.seller) ?? context.credential.cif;
  const collector = new Collector(sync, context);
  const retries = collector.postponed;

  let from = Math.max(collector.from, earliestListed(context));
  for (let isLast = false; !isLast; from += WINDOW_MS) {
    await waitForRoom(context);
    const end = from + WINDOW_MS;
    const { messages, until } = await listMessages(context, { cif, kind: 'received', from, until: end });
    await collector.collect(messages, until - OVERLAP_MS);
    isLast = until < end;
  }
  await collector.retry(retries);

  const { length } = collector.postponed;
  if (length === 0) return { kind: 'synced' };
  const message = `ANAF lists ${length} more, but does not hand them out just now. They are tried again.`;
  return { kind: 'temporary', code: 'downloads-postponed', message };
}
