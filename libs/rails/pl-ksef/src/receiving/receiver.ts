import { DAY, type Receiver, type Sync, type SyncOutcome, temporary, untilHalted } from '#rail-sdk';
import { describe, NOT_OURS, unlessError } from '../api/errors';
import { forgetPublicKeys } from '../api/public-keys';
import type { KsefContext, KsefCredential } from '../login/credential';
import { type RunningExport, SHORTEST_GAP_MS, type Stream, streamsOf, SUBJECTS } from './cursor';
import { storeInvoices } from './documents';
import { type ExportPackage, readExport, startExport } from './exports';
import { filesOf } from './package';

const STATUS = { preparing: 100, ready: 200, keyRefused: 415, beyondHighWaterMark: 420 };
const UNKNOWN_EXPORT = '21175';
const NOT_FOR_THIS_CONTEXT = '21181';

/** The last few exports under the cap are kept for purchases. */
const RESERVED_EXPORTS = 3;
const POLL_MS = { shortest: 1000, longest: 300_000 };

export const receiver: Receiver<KsefCredential> = {
  everyMs: () => SHORTEST_GAP_MS,
  sync: (sync, context) => untilHalted(new Run(sync, context).perform()),
};

/** One look at a company's exports: collects those that are ready, then starts those that are due. */
class Run {
  private streams: Stream[];

  constructor(
    private readonly sync: Sync,
    private readonly context: KsefContext,
  ) {
    this.streams = streamsOf(sync, this.now);
  }

  async perform(): Promise<SyncOutcome> {
    if (this.sync.request) await this.commit();
    for (const stream of this.streams) if (stream.running) await this.collect(stream, stream.running);

    const resumeAt: number[] = [];
    for (const stream of this.streams) {
      const roomAt = !stream.running && stream.dueAt <= this.now ? await this.start(stream) : undefined;
      if (roomAt) resumeAt.push(roomAt);
      if (stream.running) resumeAt.push(this.nextPoll(stream.running));
    }
    return resumeAt.length > 0
      ? { kind: 'unfinished', resumeAt: new Date(Math.min(...resumeAt)) }
      : { kind: 'synced' };
  }

  /** Answers when to try again, if purchases have to wait for room under the cap. */
  private async start(stream: Stream): Promise<number | undefined> {
    // One export at a time for each subject, so that KSeF's ten slots never fill with ours.
    if (this.streams.some(({ subject, running }) => subject === stream.subject && running)) return undefined;
    const room = await this.context.limits.room('invoiceExport');
    if (stream.subject === 'Subject2') {
      if (room.calls === 0) return room.at.getTime();
      stream.running = await startExport(this.context, stream);
    } else {
      if (room.calls <= RESERVED_EXPORTS) return undefined;
      stream.running = await unlessError(startExport(this.context, stream), NOT_FOR_THIS_CONTEXT);
      if (!stream.running) stream.dueAt = this.now + DAY;
    }
    await this.commit();
    return undefined;
  }

  private async collect(stream: Stream, running: RunningExport): Promise<void> {
    const answer = await unlessError(readExport(this.context, running), UNKNOWN_EXPORT, NOT_OURS);
    const code = answer?.status.code;
    if (code === STATUS.preparing && this.now < running.startedAt + DAY) return;

    if (code === STATUS.ready && answer?.package) {
      const found = await storeInvoices(
        this.sync,
        stream.subject,
        filesOf(this.context, answer.package, running.key),
      );
      return this.advance(stream, running, answer.package, found);
    }
    if (code === STATUS.beyondHighWaterMark)
      return this.end(stream, running.startedAt + SUBJECTS[stream.subject].gapMs);
    if (code === STATUS.keyRefused) await forgetPublicKeys(this.context);
    return this.fail(
      stream,
      `export-${code ?? UNKNOWN_EXPORT}`,
      answer ? describe(answer.status) : 'KSeF no longer knows the export.',
    );
  }

  /** Only KSeF's own dates move a stream on. The next export overlaps at that instant, and the inbox drops repeats. */
  private advance(
    stream: Stream,
    running: RunningExport,
    exported: ExportPackage,
    found: number,
  ): Promise<void> {
    const { invoiceCount, isTruncated, lastPermanentStorageDate, permanentStorageHwmDate } = exported;
    const reached = (isTruncated ? lastPermanentStorageDate : permanentStorageHwmDate) ?? stream.from;
    if (found < invoiceCount) {
      return this.fail(
        stream,
        'export-incomplete',
        `The export announces ${invoiceCount} invoices and holds ${found}.`,
      );
    }
    if (isTruncated && reached <= stream.from) {
      return this.fail(stream, 'export-stuck', 'The export was cut short before its date could move on.');
    }
    stream.from = Math.max(stream.from, Math.min(reached, running.to ?? Infinity));
    const hasMore = isTruncated || stream.from === running.to;
    // A client that asked while this export ran wants a fresh one.
    const wasAsked = stream.dueAt > running.startedAt;
    return this.end(
      stream,
      hasMore || wasAsked ? this.now : running.startedAt + SUBJECTS[stream.subject].gapMs,
    );
  }

  private async fail(stream: Stream, code: string, message: string): Promise<never> {
    await this.end(stream, this.now);
    throw temporary({ code, message });
  }

  private end(stream: Stream, nextDueAt: number): Promise<void> {
    Object.assign(stream, { running: undefined, dueAt: nextDueAt });
    this.streams = this.streams.filter(({ from, until = Infinity }) => from < until);
    return this.commit();
  }

  private nextPoll({ startedAt }: RunningExport): number {
    return this.now + Math.min(Math.max((this.now - startedAt) / 2, POLL_MS.shortest), POLL_MS.longest);
  }

  private commit(): Promise<void> {
    return this.sync.commit(this.streams);
  }

  private get now(): number {
    return this.context.now().getTime();
  }
}
