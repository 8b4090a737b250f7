import { randomUUID } from 'node:crypto';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Database } from '#database';
import { Chores, DAY, SECOND, Time } from '#kernel';

/** A worker that has been silent this long no longer counts as alive. */
export const ALIVE_SECONDS = 30;

/** Writes down that this worker lives, so that any process can report when none does. */
@Injectable()
export class Heartbeat implements OnModuleInit {
  private readonly id = randomUUID();

  constructor(
    private readonly database: Database,
    private readonly time: Time,
    private readonly chores: Chores,
  ) {}

  onModuleInit(): void {
    this.chores.add({ name: 'heartbeat', everyMs: 5 * SECOND, run: () => this.beat() });
  }

  private async beat(): Promise<void> {
    await this.database.rows(
      `WITH forgotten AS (DELETE FROM worker_heartbeats WHERE at < $3 AND id <> $1)
       INSERT INTO worker_heartbeats VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET at = $2`,
      [this.id, this.time.now(), this.time.after(-DAY)],
    );
  }
}
