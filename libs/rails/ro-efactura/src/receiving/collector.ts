import type { InboundDocument, Sync } from '#rail-sdk';
import { documentIn, MAX_UNPACKED_BYTES } from '../api/archive';
import { download } from '../api/download';
import { concernsOneMessage, interruptionOf } from '../api/errors';
import { type Message, OVERLAP_MS, waitForRoom } from '../api/messages';
import type { AnafContext } from '../oauth/credential';
import { RETENTION_MS } from '../time';

const COMMIT_COUNT = 20;
const COMMIT_BYTES = 4_000_000;

/** Everything listed before `from`, in epoch milliseconds, is either stored or `postponed`. */
type Cursor = { readonly from: number; readonly postponed: readonly Message[] };

/** Downloads listed invoices into the inbox. One that cannot be had is set aside and holds up no other. */
export class Collector {
  from: number;
  private readonly setAside: Map<string, Message>;
  private documents: InboundDocument[] = [];

  constructor(
    private readonly sync: Sync,
    private readonly context: AnafContext,
  ) {
    const { from, postponed } = (sync.cursor as Cursor | undefined) ?? { from: 0, postponed: [] };
    this.from = Math.min(from, sync.request?.from?.getTime() ?? from);
    this.setAside = new Map(postponed.map((message) => [message.id, message]));
  }

  get postponed(): Message[] {
    return [...this.setAside.values()];
  }

  /** Takes a whole window's messages, oldest first, and then moves the cursor to `nextFrom`. */
  async collect(messages: readonly Message[], nextFrom: number): Promise<void> {
    const known = await this.sync.known(messages.map(({ id }) => id));
    await this.committing(async () => {
      for (const message of messages.filter(({ id }) => !known.has(id) && !this.setAside.has(id))) {
        this.from = Math.max(this.from, message.createdAt - OVERLAP_MS);
        await this.fetch(message);
      }
      this.from = Math.max(this.from, nextFrom);
    });
  }

  async retry(messages: readonly Message[]): Promise<void> {
    if (messages.length === 0) return;
    await this.committing(async () => {
      for (const message of messages) await this.fetch(message);
    });
  }

  /** Whatever stops the work, no download that it has spent is wasted. */
  private async committing(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } finally {
      await this.commit();
    }
  }

  private async fetch(message: Message): Promise<void> {
    const { context, documents } = this;
    const hasExpired = context.now().getTime() - message.createdAt > RETENTION_MS;
    try {
      documents.push(inboundOf(message, hasExpired ? undefined : await download(context, message.id)));
      this.setAside.delete(message.id);
    } catch (error) {
      const isLocal = concernsOneMessage(error);
      if (isLocal || interruptionOf(error).kind === 'temporary') this.setAside.set(message.id, message);
      if (!isLocal) throw error;
    }
    const bytes = documents.reduce(
      (sum, { original, xml }) => sum + original.bytes.length + (xml?.length ?? 0),
      0,
    );
    if (documents.length < COMMIT_COUNT && bytes < COMMIT_BYTES) return;
    await this.commit();
    await waitForRoom(context);
  }

  private async commit(): Promise<void> {
    const cursor: Cursor = { from: this.from, postponed: this.postponed };
    await this.sync.commit(cursor, { documents: this.documents });
    this.documents = [];
  }
}

function inboundOf({ id, index, createdAt }: Message, zip: Buffer | undefined): InboundDocument {
  const details = { upload_index: index, download_id: id };
  const arrival = { railId: id, receivedAt: new Date(createdAt), details };
  if (!zip) {
    return {
      ...arrival,
      original: { bytes: Buffer.from(JSON.stringify(details)), mediaType: 'application/json' },
      unreadable: `ANAF no longer hands out upload ${index}. Ask for it in its portal, SPV.`,
    };
  }
  const xml = documentIn(zip);
  const unreadable = `The ZIP holds no XML invoice that unpacks within ${MAX_UNPACKED_BYTES / 1e6} MB.`;
  return {
    ...arrival,
    original: { bytes: zip, mediaType: 'application/zip' },
    ...(xml ? { xml } : { unreadable }),
  };
}
