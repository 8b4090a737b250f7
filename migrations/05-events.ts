import { sqlMigration } from '#database';

export const events = sqlMigration(
  5,
  'Events',
  `
  -- The outbox: a row is written by the same statement as the change that it reports.
  CREATE TABLE events (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    client_id uuid NOT NULL,
    mode text NOT NULL,
    type text NOT NULL,
    invoice_id uuid,
    data jsonb NOT NULL,
    created_at timestamptz NOT NULL
  );
  CREATE INDEX events_of_invoice ON events (invoice_id, id) WHERE invoice_id IS NOT NULL;

  -- The data of an invoice's event. Defined once, because several statements write such events.
  CREATE FUNCTION invoice_event_data(invoice invoices) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
      'id', invoice.id, 'kind', invoice.kind, 'route', invoice.route, 'mode', invoice.mode,
      'status', invoice.status, 'number', invoice.number, 'seller', invoice.seller,
      'failures', invoice.failures, 'error', invoice.error, 'rail_id', invoice.rail_id,
      'proof', invoice.proof, 'buyer_status', invoice.buyer_status, 'care_reason', invoice.care_reason)
  $$;
  `,
);
