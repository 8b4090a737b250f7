import { INVOICE_COLUMNS } from '../reading/invoice.dto';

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
export const INSERT = `
  WITH candidate AS MATERIALIZED (
    SELECT candidate.*, nextval('invoices_position_seq') AS position
    FROM json_to_recordset($4) AS candidate (
      id uuid, lane_id bigint, route text, route_reason text, kind text, about_id uuid,
      anew boolean, identity text, content text,
      type text, number text, issue_date date, supply_date date, seller text, seller_name text,
      buyer text, buyer_name text, currency text, total text, sha256 text, size integer, carriage text,
      details jsonb, verdict text, packs jsonb, deadline_at timestamptz, deadline jsonb, words text,
      awaits jsonb, options jsonb, start integer, original_size integer, original_type text)
  ), stored AS (
    INSERT INTO invoices (
      id, position, client_id, mode, lane_id, route, route_reason, kind, about_id, identity, submitted_sha256,
      type, number, issue_date, supply_date, seller, seller_name, buyer, buyer_name, currency, total,
      sha256, size, carriage, details, verdict, packs, deadline_at, deadline, awaits, options,
      status_since, next_attempt_at, created_at, updated_at)
    OVERRIDING SYSTEM VALUE
    SELECT id, position, $1, $2, lane_id, route, route_reason, kind, about_id,
      decode(identity, 'hex'), decode(content, 'hex'),
      type, number, issue_date, supply_date, seller, seller_name, buyer, buyer_name, currency, total,
      sha256, size, carriage, details, verdict, packs, deadline_at, deadline, awaits, options,
      $3, CASE WHEN awaits IS NULL THEN $3::timestamptz END, $3, $3
    FROM candidate WHERE NOT EXISTS (${EARLIER} OFFSET 0)
    ORDER BY lane_id, identity, position
    ON CONFLICT (lane_id, identity) WHERE holds_number DO NOTHING
    RETURNING invoices AS invoice, id, position, lane_id, identity
  ), files AS (
    INSERT INTO documents (invoice_id, name, client_id, media_type, bytes)
    SELECT id, file.name, $1, file.media_type, substring($5::bytea FROM file.start + 1 FOR file.size)
    FROM stored JOIN candidate USING (id), LATERAL (VALUES
      ('sent', 'application/xml', start, size),
      ('original', original_type, start + coalesce(size, 0), original_size)
    ) AS file (name, media_type, start, size)
    WHERE file.size IS NOT NULL
  ), searchable AS (
    INSERT INTO invoice_index (client_id, position, route, seller, issue_date, created_on, words)
    SELECT $1, stored.position, route, seller, issue_date, (invoice).created_at AT TIME ZONE 'UTC',
      array_to_tsvector(string_to_array(words, ' '))
    FROM stored JOIN candidate USING (id)
  ), replaced AS (
    UPDATE invoices old SET replaced_by = stored.id, care_reason = NULL, care_since = NULL, updated_at = $3
    FROM stored
    WHERE old.lane_id = stored.lane_id AND old.identity = stored.identity
      AND NOT old.holds_number AND old.replaced_by IS NULL
  ), announced AS (
    INSERT INTO events (client_id, mode, type, invoice_id, data, created_at)
    SELECT $1, $2, (invoice).kind || '.queued', id, invoice_event_data(invoice), $3 FROM stored ORDER BY position
  )
  SELECT ${INVOICE_COLUMNS} FROM (SELECT (invoice).* FROM stored) AS invoices`;

export const FIND_EARLIER = `
  SELECT candidate.id AS candidate_id, earlier.*
  FROM json_to_recordset($1) AS candidate (id uuid, lane_id bigint, identity text, content text, anew boolean),
  LATERAL (
    SELECT ${INVOICE_COLUMNS}, submitted_sha256 = decode(candidate.content, 'hex') AS same
    FROM (${EARLIER}) AS invoices ORDER BY same DESC, position DESC LIMIT 1
  ) AS earlier`;
