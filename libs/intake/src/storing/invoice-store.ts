import { Injectable } from '@nestjs/common';
import { v7 as timeOrderedId } from 'uuid';
import { Database, type Sql } from '#database';
import { Time } from '#kernel';
import type { Mode } from '#rail-sdk';
import { type Report, sha256, type SoundDocument, toDeadlineJson } from '#validation';
import type { InvoiceRow } from '../reading/invoice.dto';
import { FIND_EARLIER, INSERT } from './statements';
import { wordsOf } from './words';

export interface Owner {
  readonly clientId: string;
  readonly mode: Mode;
}

export interface Entry {
  readonly report: Report;
  readonly document: SoundDocument;
  /** For a message about an invoice. */
  readonly about?: { readonly id: string; readonly kind: string };
  /** Stores content again that was rejected or cancelled before. */
  readonly anew?: boolean;
  /** The caller's sending options, for a document that is written later. */
  readonly options?: Readonly<Record<string, string>>;
}

export interface Stored {
  /** For `repeat` (the same content) and `conflict` (other content), `invoice` is the one stored earlier. */
  readonly outcome: 'new' | 'repeat' | 'conflict';
  readonly invoice: InvoiceRow;
}

/** An entry under the names of its columns. */
type Candidate = ReturnType<typeof toCandidate>;

/** The only writer of new invoices. An invoice, its bytes and its event commit in one statement. */
@Injectable()
export class InvoiceStore {
  constructor(
    private readonly database: Database,
    private readonly time: Time,
  ) {}

  /** Answers in order. Within one call, too, the first of two with one identity wins. */
  async store(owner: Owner, entries: readonly Entry[], sql: Sql = this.database): Promise<Stored[]> {
    if (entries.length === 0) return [];
    const lanes = await this.lanesOf(owner, entries, sql);
    const bytes: Uint8Array[] = [];
    let size = 0;
    const candidates = entries.map((entry) => {
      const { route, summary, bytes: sent, original, awaits } = entry.document;
      const candidate = toCandidate(entry, lanes.get(laneKey(route, summary.seller.id)), size);
      for (const part of [...(awaits ? [] : [sent]), ...(original ? [original.bytes] : [])]) {
        bytes.push(part);
        size += part.length;
      }
      return candidate;
    });

    const results = new Map<string, Stored>();
    const unsettled = (): Candidate[] => candidates.filter(({ id }) => !results.has(id));
    const allBytes = Buffer.concat(bytes);
    // Goes round again only for a number that was freed between the two statements.
    while (results.size < candidates.length) {
      const parameters = [owner.clientId, owner.mode, this.time.now(), JSON.stringify(unsettled()), allBytes];
      for (const invoice of await sql.rows<InvoiceRow>(INSERT, parameters)) {
        results.set(invoice.id, { outcome: 'new', invoice });
      }
      if (results.size === candidates.length) break;
      const earlier = await sql.rows<InvoiceRow & { candidate_id: string; same: boolean }>(FIND_EARLIER, [
        JSON.stringify(unsettled()),
      ]);
      for (const { candidate_id, same, ...invoice } of earlier) {
        results.set(candidate_id, { outcome: same ? 'repeat' : 'conflict', invoice });
      }
    }
    return candidates.map(({ id }) => results.get(id) as Stored);
  }

  /** Lanes are only ever inserted here: an update would queue behind the dispatcher's locks. */
  private async lanesOf(owner: Owner, entries: readonly Entry[], sql: Sql): Promise<Map<string, string>> {
    const wanted = new Map(
      entries.map(({ document: { route, summary } }) => [
        laneKey(route, summary.seller.id),
        { route, seller: summary.seller.id },
      ]),
    );
    const parameters = [owner.clientId, JSON.stringify([...wanted.values()])];
    const WANTED = 'json_to_recordset($2) AS wanted (route text, seller text)';
    const find = (): Promise<{ id: string; route: string; seller: string }[]> =>
      sql.rows(
        `SELECT id, route, seller FROM ${WANTED} JOIN lanes USING (route, seller) WHERE client_id = $1`,
        parameters,
      );

    let lanes = await find();
    if (lanes.length < wanted.size) {
      await sql.rows(
        `INSERT INTO lanes (client_id, mode, route, seller)
         SELECT $1, $3, route, seller FROM ${WANTED} ORDER BY route, seller ON CONFLICT DO NOTHING`,
        [...parameters, owner.mode],
      );
      lanes = await find();
    }
    return new Map(lanes.map(({ id, route, seller }) => [laneKey(route, seller), id]));
  }
}

/** In hex. */
export const identityOf = ({ identity }: SoundDocument, kind = 'invoice'): string =>
  sha256(`${kind} ${identity}`);

const laneKey = (route: string, seller: string): string => `${route} ${seller}`;

function toCandidate(
  { report, document, about, anew = false, options }: Entry,
  lane: string | undefined,
  start: number,
) {
  const { summary, original, awaits } = document;
  const kind = about?.kind ?? 'invoice';
  const { number, seller, buyer } = summary;
  return {
    id: timeOrderedId(),
    lane_id: lane,
    route: document.route,
    route_reason: report.routeReason,
    kind,
    about_id: about?.id,
    anew,
    identity: identityOf(document, about ? 'message' : 'invoice'),
    content: document.contentSha256,
    type: summary.type,
    number,
    issue_date: summary.issueDate,
    supply_date: summary.supplyDate,
    seller: seller.id,
    seller_name: seller.name,
    buyer: buyer.id,
    buyer_name: buyer.name,
    currency: summary.currency,
    total: summary.total,
    ...(awaits ? { awaits, options } : { sha256: document.sha256, size: document.bytes.length }),
    carriage: document.carriage,
    details: document.details,
    verdict: report.verdict,
    packs: report.packs,
    deadline_at: report.deadline?.endsAt,
    deadline: report.deadline && toDeadlineJson(report.deadline),
    words: [number, seller.name, buyer.name, buyer.id].flatMap((text) => wordsOf(text ?? '')).join(' '),
    start,
    original_size: original?.bytes.length,
    original_type: original?.mediaType,
  };
}
