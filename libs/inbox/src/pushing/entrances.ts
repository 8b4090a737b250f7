import { Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { Credentials } from '#clients';
import { Database } from '#database';
import { Problem, Rails } from '#kernel';
import { RailHost } from '#rail-host';
import { type Mode, MODES, type Push, type PushReply, type Reception } from '#rail-sdk';
import { Mailboxes, type Recipient } from '../mailboxes';
import { Addresses } from './addresses';

/** In each process. Callers have no key and so no budget: this bounds their memory and database connections. */
const PUSHES_AT_ONCE = 16;

/** Hands a pushed message to its rail, with the means to find its mailbox. */
@Injectable()
export class Entrances {
  private underWay = 0;

  constructor(
    private readonly rails: Rails,
    private readonly host: RailHost,
    private readonly addresses: Addresses,
    private readonly credentials: Credentials,
    private readonly mailboxes: Mailboxes,
    private readonly database: Database,
  ) {}

  async receive(named: { route: string; mode: string }, push: Push): Promise<PushReply> {
    const rail = this.rails.all.find(({ route }) => route.toLowerCase() === named.route);
    const mode = MODES.find((known) => known === named.mode);
    if (!rail?.entrance || !mode) throw Problem.notFound('endpoint');
    if (this.underWay >= PUSHES_AT_ONCE)
      throw new Problem(503, 'busy', 'Too many messages are arriving at once.', { retryAfter: 1 });

    this.underWay++;
    try {
      const context = this.host.forRoute(rail, { mode }, { breaker: 'ignore' });
      return await rail.entrance.receive(push, this.receptionOf(rail.route, mode), context);
    } finally {
      this.underWay--;
    }
  }

  private receptionOf(route: string, mode: Mode): Reception<unknown> {
    return {
      addressee: async (address) => {
        const holder = await this.addresses.holderOf(route, mode, address);
        if (!holder) return undefined;
        const loaded = await this.credentials.forLane(holder);
        return {
          mailbox: this.mailboxes.of(holder),
          credential: loaded?.refused ? undefined : loaded?.credential,
          wantsDocuments: holder.receive,
        };
      },
      senderOf: async (invoiceId) => {
        if (!isUUID(invoiceId, 'loose')) return undefined;
        const sender = await this.database.row<Recipient>(
          `SELECT client_id AS "clientId", mode, route, seller FROM invoices WHERE id = $1 AND mode = $2`,
          [invoiceId, mode],
        );
        return sender && this.mailboxes.of(sender);
      },
    };
  }
}
