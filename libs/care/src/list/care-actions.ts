import { Injectable } from '@nestjs/common';
import type { Caller } from '#clients';
import { Database } from '#database';
import { type Change, lockInvoices, type Standing, type Status, Transitions } from '#delivery';
import { Problem } from '#kernel';
import type { InvoiceResolution } from './care.dto';

/** The statuses that cannot become `accepted` in one step, and the step between. */
const ON_THE_WAY: Partial<Record<Status, Status>> = { dead_letter: 'reconciling', queued: 'reconciling' };

/** Takes invoices off the care list. Each action is an event that names the key that took it. */
@Injectable()
export class CareActions {
  constructor(
    private readonly database: Database,
    private readonly transitions: Transitions,
  ) {}

  /** Records that the authority holds these invoices: all of them or, if one cannot be, none. */
  resolve({ clientId, keyId }: Caller, resolutions: readonly InvoiceResolution[]): Promise<number> {
    return this.database.transaction(async (sql) => {
      const ids = resolutions.map(({ invoice_id }) => invoice_id.toLowerCase());
      const invoices = new Map((await lockInvoices(sql, clientId, ids)).map((row) => [row.id, row]));
      const approaches: Change[] = [];
      const arrivals = resolutions.map(({ invoice_id, rail_id, note }): Change => {
        const from = resolvable(invoices.get(invoice_id.toLowerCase()), invoice_id);
        const between = ON_THE_WAY[from.status];
        if (between) approaches.push({ from, to: { status: between } });
        return {
          from: { ...from, status: between ?? from.status },
          to: { status: 'accepted', next_attempt_at: null, held_by: null, error: null, in_doubt: false },
          railId: rail_id,
          action: { name: 'resolved', actor: keyId, note },
        };
      });
      await this.transitions.apply(approaches, { sql });
      return (await this.transitions.apply(arrivals, { sql })).size;
    });
  }

  /** Answers how many were still in care. Delivery goes on as it was, and deadline alerts stop. */
  dismiss({ clientId, keyId }: Caller, ids: readonly string[], note: string): Promise<number> {
    return this.database.transaction(async (sql) => {
      const changes = (await lockInvoices(sql, clientId, ids))
        .filter(({ care_reason }) => care_reason !== null)
        .map((from) => ({
          from,
          to: { care_reason: null, dismissed_reason: from.care_reason },
          action: { name: 'dismissed', actor: keyId, note },
        }));
      return (await this.transitions.apply(changes, { sql })).size;
    });
  }
}

function resolvable(invoice: Standing | undefined, id: string): Standing {
  if (!invoice) throw Problem.notFound(`invoice as ${id}`);
  const obstacle = obstacleTo(invoice);
  if (!obstacle) return invoice;
  throw new Problem(409, 'not-resolvable', `The invoice ${id} cannot be resolved, because ${obstacle}.`);
}

function obstacleTo({ status, care_reason, dismissed_reason }: Standing): string | undefined {
  if (status === 'rejected') return 'the rail rejected it. Submit a corrected invoice, or dismiss this one';
  if (status === 'accepted' || status === 'cancelled' || status === 'sending') return `it is ${status}`;
  return (care_reason ?? dismissed_reason) ? undefined : 'it is not in care';
}
