import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import { SECOND } from '#kernel';
import type { Backlog, Parcel, Plan } from '#rail-sdk';
import { allFinished, type Turn } from './turn';

/** Sends a lane's queued invoices, claiming no more than its cap has room for. */
@Injectable()
export class Sender {
  constructor(private readonly database: Database) {}

  /** Sends one batch, or one round of single invoices. Answers whether more may be due. */
  async round(turn: Turn): Promise<boolean> {
    const { transport, lane, transitions, parcels, time } = turn;
    const plan = await this.plan(turn);
    if (!plan) return false;
    if (plan.kind === 'wait') return this.rest(turn, plan.until);

    const batches = plan.kind === 'batch' ? transport.batches : undefined;
    const room = await turn.context().limits.room(batches?.group ?? transport.sendGroup);
    if (room.calls === 0) {
      if (room.paused) turn.throttled ??= true;
      return this.rest(turn, room.at);
    }

    const claim =
      plan.kind === 'batch'
        ? { size: plan.size, batch: plan }
        : { size: Math.min(room.calls, turn.concurrency) };
    const rows = await transitions.claim(lane.lease, claim);
    if (rows.length === 0) return transport.batches ? this.rest(turn, time.after(SECOND)) : false;

    const claimed = await parcels.of(rows, time.now());
    const batchId = rows[0]?.batch_id;
    if (batches && batchId) {
      await turn.step(rows, (context) => batches.send(parcels.batch(batchId, claimed), context));
    } else {
      await allFinished(
        rows.map((row, index) =>
          turn.step([row], (context) => transport.send(claimed[index] as Parcel, context)),
        ),
      );
    }
    return rows.length === claim.size;
  }

  /** Undefined when nothing is due. */
  private async plan(turn: Turn): Promise<Plan | undefined> {
    const { batches } = turn.transport;
    if (!batches) return { kind: 'single' };
    const backlog = await this.database.one<Backlog>(
      `SELECT count(*) FILTER (WHERE carriage = 'any')::integer AS "any",
         count(*) FILTER (WHERE carriage = 'single')::integer AS single,
         count(*) FILTER (WHERE carriage = 'batch')::integer AS batch
       FROM (
         SELECT carriage FROM invoices WHERE lane_id = $1 AND status = 'queued' AND next_attempt_at <= $2
         ORDER BY deadline_at, position LIMIT $3
       ) AS due`,
      [turn.lane.id, turn.time.now(), batches.maxSize],
    );
    return backlog.any + backlog.single + backlog.batch > 0
      ? batches.plan(backlog, turn.context())
      : undefined;
  }

  private rest(turn: Turn, until: Date): false {
    turn.holdUntil(until);
    return false;
  }
}
