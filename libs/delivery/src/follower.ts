import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import type { BatchTransport, Outcome, Parcel } from '#rail-sdk';
import { PARCEL_COLUMNS, type ParcelRow } from './parcel-row';
import { allFinished, type Turn } from './turn';

const AWAITING_VERDICT = `lane_id = $1 AND status IN ('submitted', 'reconciling')`;

/** How many of a batch's results may wait for their commit before the rail is asked for more. */
const UNCOMMITTED_RESULTS = 500;

/** Polls a lane's submitted invoices and reconciles those whose outcome is unknown. */
@Injectable()
export class Follower {
  constructor(private readonly database: Database) {}

  /** Asks about the invoices that have been due longest. Answers whether more may be due. */
  async round(turn: Turn): Promise<boolean> {
    const { transport, lane, time } = turn;
    const due = await this.database.rows<ParcelRow>(
      `SELECT ${PARCEL_COLUMNS} FROM invoices WHERE ${AWAITING_VERDICT} AND next_attempt_at <= $2
       ORDER BY next_attempt_at LIMIT $3`,
      [lane.id, time.now(), turn.concurrency],
    );
    const batchId = due[0]?.batch_id;
    if (batchId && transport.batches) {
      await this.followBatch(turn, transport.batches, batchId);
      return true;
    }

    const singles = due.filter(({ batch_id }) => !batch_id || !transport.batches);
    const parcels = await turn.parcels.of(singles, time.now());
    await allFinished(
      singles.map((row, index) =>
        turn.step([row], (context) =>
          transport[row.status === 'submitted' ? 'poll' : 'reconcile'](parcels[index] as Parcel, context),
        ),
      ),
    );
    return due.length === turn.concurrency || singles.length < due.length;
  }

  private async followBatch(turn: Turn, batches: BatchTransport<unknown>, batchId: string): Promise<void> {
    const rows = await this.database.rows<ParcelRow>(
      `SELECT ${PARCEL_COLUMNS} FROM invoices WHERE ${AWAITING_VERDICT} AND batch_id = $2 ORDER BY deadline_at, position`,
      [turn.lane.id, batchId],
    );
    const batch = turn.parcels.batch(batchId, await turn.parcels.of(rows, turn.time.now()));
    const unmentioned = new Map(rows.map((row) => [row.id, row]));
    // One question settles the whole batch and sends nothing, so it may serve as a breaker's probe.
    const context = turn.context('probe');
    let commits: Promise<void>[] = [];
    let last: Outcome = { kind: 'pending' };
    let failure: Outcome | undefined;

    try {
      for await (const { parcels, outcome } of batches.follow(batch, context)) {
        const mentioned = parcels.flatMap(({ id }) => unmentioned.get(id) ?? []);
        mentioned.forEach(({ id }) => unmentioned.delete(id));
        last = outcome;
        const commit = turn.settle(mentioned, outcome);
        // Its failure is reported below, by `allFinished`.
        commit.catch(() => undefined);
        if (commits.push(commit) < UNCOMMITTED_RESULTS) continue;
        await allFinished(commits);
        commits = [];
      }
    } catch (error) {
      failure = turn.surprise(error);
    } finally {
      await allFinished(commits);
    }
    await context.http.conclude(failure ?? last, 'question');

    const stillOpen = (row: ParcelRow): Outcome =>
      failure ??
      (row.status === 'submitted' ? { kind: 'pending' } : { kind: 'unknown', ...(row.error ?? NO_ANSWER) });
    await allFinished([...unmentioned.values()].map((row) => turn.settle([row], stillOpen(row))));
  }
}

const NO_ANSWER = { code: 'NO_ANSWER', message: 'The rail has not said what became of this invoice.' };
