import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { v7 as timeOrderedId } from 'uuid';
import { Database, type Sql } from '#database';
import { Time } from '#kernel';
import type { Mode } from '#rail-sdk';
import type { Report, SoundDocument } from '#validation';
import { INVOICE_COLUMNS, type InvoiceRow, toDeadlineDto } from '../reading/invoice.dto';
import { wordsOf } from './words';

export interface Owner {
  readonly clientId: string;
  readonly mode: Mode;
}

export interface Entry {
  readonly report: Report;
  readonly document: SoundDocument;
  /** `invoice` by default, or the kind of a message about one. */
  readonly kind?: string;
  /** Stores content again that was rejected or cancelled before. */
  readonly anew?: boolean;
}

export interface Stored {
  /** For `repeat` (the same content) and `conflict` (other content), `invoice` is the one stored earlier. */
  readonly outcome: 'new' | 'repeat' | 'conflict';
  readonly invoice: InvoiceRow;
}

/** An entry under the names of its columns. */
type Candidate = ReturnType<typeof toCandidate>;

/** The earlier invoice that stands in a candidate's way: one with its content, or else the number's holder. */
const EARLIER = `
  SELECT * FROM invoices
  WHERE lane_id = candidate.lane_id AND identity = decode(candidate.identity, 'hex') AND holds_number
  UNION ALL
  SELECT * FROM invoices
  WHERE lane_id = candidate.lane_id AND identity = decode(candidate.identity, 'hex') AND NOT holds_number
    AND submitted_sha256 = decode(candidate.content, 'hex') AND NOT candidate.anew`;

/**
 * Positions follow the caller's order, while rows go in by identity: two batches that share invoices then
 * wait for each other in one direction only, and cannot deadlock. All bytes travel as one binary parameter.
 */
const INSERT = `
  WITH candidate AS MATERIALIZED (
    SELECT candidate.*, nextval('invoices_position_seq') AS position
    FROM json_to_recordset($4) AS candidate (
      id uuid, lane_id bigint, route text, kind text, anew boolean, identity text, content text,
      type text, number text, issue_date date, supply_date date, seller text, seller_name text,
      buyer text, buyer_name text, currency text, total text, sha256 text, size integer, carriage text,
      details jsonb, verdict text, packs jsonb, deadline_at timestamptz, deadline jsonb, words text,
      start integer, original_size integer, original_type text)
  ), stored AS (
    INSERT INTO invoices (
      id, position, client_id, mode, lane_id, route, kind, identity, submitted_sha256,
      type, number, issue_date, supply_date, seller, seller_name, buyer, buyer_name, currency, total,
      sha256, size, carriage, details, verdict, packs, deadline_at, deadline,
      status_since, next_attempt_at, created_at, updated_at)
    OVERRIDING SYSTEM VALUE
    SELECT id, position, $1, $2, lane_id, route, kind, decode(identity, 'hex'), decode(content, 'hex'),
      type, number, issue_date, supply_date, seller, seller_name, buyer, buyer_name, currency, total,
      sha256, size, carriage, details, verdict, packs, deadline_at, deadline,
      $3, $3, $3, $3
    FROM candidate WHERE NOT EXISTS (${EARLIER} OFFSET 0)
    ORDER BY lane_id, identity, position
    ON CONFLICT (lane_id, identity) WHERE holds_number DO NOTHING
    RETURNING invoices AS invoice, id, position, lane_id, identity
  ), files AS (
    INSERT INTO documents (invoice_id, name, client_id, media_type, bytes)
    SELECT id, file.name, $1, file.media_type, substring($5::bytea FROM file.start + 1 FOR file.size)
    FROM stored JOIN candidate USING (id), LATERAL (VALUES
      ('sent', 'application/xml', start, size),
      ('original', original_type, start + size, original_size)
    ) AS file (name, media_type, start, size)
    WHERE file.size IS NOT NULL
  ), searchable AS (
    INSERT INTO invoice_words (client_id, position, words)
    SELECT $1, stored.position, array_to_tsvector(string_to_array(words, ' '))
    FROM stored JOIN candidate USING (id)
  ), replaced AS (
    UPDATE invoices old SET replaced_by = stored.id, care_reason = NULL, care_since = NULL, updated_at = $3
    FROM stored
    WHERE old.lane_id = stored.lane_id AND old.identity = stored.identity
      AND NOT old.holds_number AND old.replaced_by IS NULL
  ), announced AS (
    INSERT INTO events (client_id, mode, type, invoice_id, data, created_at)
    SELECT $1, $2, 'invoice.queued', id, invoice_event_data(invoice), $3 FROM stored ORDER BY position
  )
  SELECT ${INVOICE_COLUMNS} FROM (SELECT (invoice).* FROM stored) AS invoices`;

const FIND_EARLIER = `
  SELECT candidate.id AS candidate_id, earlier.*
  FROM json_to_recordset($1) AS candidate (id uuid, lane_id bigint, identity text, content text, anew boolean),
  LATERAL (
    SELECT ${INVOICE_COLUMNS}, submitted_sha256 = decode(candidate.content, 'hex') AS same
    FROM (${EARLIER}) AS invoices ORDER BY same DESC, position DESC LIMIT 1
  ) AS earlier`;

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
      const { route, summary, bytes: sent, original } = entry.document;
      const candidate = toCandidate(entry, lanes.get(laneKey(route, summary.seller.id)), size);
      for (const part of original ? [sent, original.bytes] : [sent]) {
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

const laneKey = (route: string, seller: string): string => `${route} ${seller}`;

function toCandidate(
  { report, document, kind = 'invoice', anew = false }: Entry,
  lane: string | undefined,
  start: number,
) {
  const { summary, original } = document;
  const { number, seller, buyer } = summary;
  return {
    id: timeOrderedId(),
    lane_id: lane,
    route: document.route,
    kind,
    anew,
    identity: createHash('sha256').update(`${kind} ${document.identity}`).digest('hex'),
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
    sha256: document.sha256,
    size: document.bytes.length,
    carriage: document.carriage,
    details: document.details,
    verdict: report.verdict,
    packs: report.packs,
    deadline_at: report.deadline?.endsAt,
    deadline: report.deadline && toDeadlineDto(report.deadline),
    words: [number, seller.name, buyer.name, buyer.id].flatMap((text) => wordsOf(text ?? '')).join(' '),
    start,
    original_size: original?.bytes.length,
    original_type: original?.mediaType,
  };
}
