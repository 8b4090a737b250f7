import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import { Rails, Time, Vault } from '#kernel';
import type { CredentialValues, Mode } from '#rail-sdk';

export interface CredentialLane {
  readonly clientId: string;
  readonly mode: Mode;
  readonly route: string;
  readonly seller: string;
}

export interface LaneCredential {
  /** Changes whenever the credential is replaced. */
  readonly id: string;
  /** What the rail's `parse` made of the stored values. Not to be used when `refused`. */
  readonly credential: unknown;
  readonly refused: boolean;
}

export interface RefusalCause {
  readonly code: string;
  readonly message: string;
}

interface SealedRow {
  readonly id: string;
  readonly sealed_values: Buffer;
  readonly refused: boolean;
}

/** Hands a lane its own credential, and no other's. */
@Injectable()
export class Credentials {
  constructor(
    private readonly database: Database,
    private readonly rails: Rails,
    private readonly vault: Vault,
    private readonly time: Time,
  ) {}

  /** A sandbox client's missing credential is made on demand. One that no longer parses counts as refused. */
  async forLane(lane: CredentialLane): Promise<LaneCredential | undefined> {
    const row =
      (await this.find(lane)) ?? (lane.mode === 'sandbox' ? await this.makeForSandbox(lane) : undefined);
    if (!row) return undefined;
    const values = this.vault.open<CredentialValues>(row.sealed_values);
    const parsed = this.rails
      .get(lane.route)
      .credential.parse(values, { mode: lane.mode, seller: lane.seller });
    if ('credential' in parsed) return { id: row.id, credential: parsed.credential, refused: row.refused };
    await this.markRefused(row.id, { code: 'unusable', message: `${parsed.field}: ${parsed.problem}` });
    return { id: row.id, credential: undefined, refused: true };
  }

  /** Keeps the first cause. A credential stays refused until it is replaced. */
  async markRefused(id: string, { code, message }: RefusalCause): Promise<void> {
    await this.database.rows(
      'UPDATE credentials SET refused_at = $2, refusal = $3 WHERE id = $1 AND refused_at IS NULL',
      [id, this.time.now(), { code, message }],
    );
  }

  private find({ clientId, route, seller }: CredentialLane): Promise<SealedRow | undefined> {
    return this.database.row(
      `SELECT id, sealed_values, refused_at IS NOT NULL AS refused FROM credentials
       WHERE client_id = $1 AND route = $2 AND seller = $3`,
      [clientId, route, seller],
    );
  }

  /** Whoever loses a race reads the winner's row, so that a lane never has two. */
  private async makeForSandbox(lane: CredentialLane): Promise<SealedRow | undefined> {
    const values = await this.rails.get(lane.route).credential.forSandbox(lane.seller);
    await this.database.rows(
      `INSERT INTO credentials (id, client_id, route, seller, sealed_values, created_at)
       VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (client_id, route, seller) DO NOTHING`,
      [randomUUID(), lane.clientId, lane.route, lane.seller, this.vault.seal(values), this.time.now()],
    );
    return this.find(lane);
  }
}
