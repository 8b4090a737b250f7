import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Database } from '#database';
import { Chores, HOUR, SECOND, Time } from '#kernel';
import { STANDING_COLUMNS, type Standing } from './standing';
import { Transitions } from './transitions';

const LONGEST_WITHOUT_VERDICT_MS = HOUR;
const LONGEST_THROTTLED_MS = 6 * HOUR;
const INVOICES_PER_RUN = 1000;

const UNNOTICED = 'care_reason IS NULL AND dismissed_reason IS NULL';

/** Calls a person to invoices that have stopped moving. They stay where they are, and are still tried. */
@Injectable()
export class Stalls implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly transitions: Transitions,
    private readonly time: Time,
    private readonly chores: Chores,
  ) {}

  onModuleInit(): void {
    this.chores.add({ name: 'find-stalls', everyMs: 10 * SECOND, run: () => this.sendToCare() });
  }

  private async sendToCare(): Promise<boolean> {
    const stalled = await this.database.rows<Standing>(
      `SELECT ${STANDING_COLUMNS} FROM invoices
       WHERE status IN ('submitted', 'reconciling') AND status_since <= $1 AND ${UNNOTICED}
       UNION ALL
       SELECT ${STANDING_COLUMNS} FROM lane_turns JOIN invoices USING (lane_id)
       WHERE work = 'send' AND throttled_since <= $2 AND status = 'queued' AND next_attempt_at IS NOT NULL
         AND invoices.created_at <= $2 AND ${UNNOTICED}
       LIMIT ${INVOICES_PER_RUN}`,
      [this.time.after(-LONGEST_WITHOUT_VERDICT_MS), this.time.after(-LONGEST_THROTTLED_MS)],
    );
    await this.transitions.apply(
      stalled.map((from) => ({
        from,
        to: { care_reason: from.status === 'reconciling' ? 'outcome_unknown' : 'stalled' },
      })),
    );
    return stalled.length === INVOICES_PER_RUN;
  }
}
