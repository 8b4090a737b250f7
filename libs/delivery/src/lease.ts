/** The fence on a worker's writes, for statements whose $1 is the lane and $2 the lease's token. */
export const LEASE_HELD = `EXISTS (
  SELECT FROM lane_turns WHERE lane_turns.lane_id = $1 AND lease_token = $2 AND lease_until > clock_timestamp())`;

export class LeaseLost extends Error {
  constructor() {
    super('The lease on this lane has lapsed.');
  }
}

/**
 * A worker's right to act for a lane. It measures whether a process is alive, so it runs on real time. The
 * worker's own count starts before the database's and therefore ends first: by the time another worker
 * takes over, this one has stopped calling the rail, even if it was frozen in between.
 */
export class Lease {
  constructor(
    readonly laneId: string,
    readonly token: string,
    /** On the `performance.now()` scale. */
    private endsAt: number,
  ) {}

  get held(): boolean {
    return performance.now() < this.endsAt;
  }

  assertHeld(): void {
    if (!this.held) throw new LeaseLost();
  }

  extendTo(endsAt: number): void {
    if (this.held) this.endsAt = endsAt;
  }
}
