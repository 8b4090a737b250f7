import { sqlMigration } from '#database';

export const clients = sqlMigration(
  1,
  'Clients',
  `
  CREATE TABLE clients (
    id uuid PRIMARY KEY,
    name text NOT NULL,
    mode text NOT NULL CHECK (mode IN ('sandbox', 'test', 'live')),
    budgets jsonb NOT NULL DEFAULT '{}',
    created_at timestamptz NOT NULL
  );

  -- Replacing a credential makes a new row, so a new id: that is what resumes a waiting lane.
  CREATE TABLE credentials (
    id uuid PRIMARY KEY,
    client_id uuid NOT NULL REFERENCES clients,
    route text NOT NULL,
    seller text NOT NULL,
    sealed_values bytea NOT NULL,
    receive boolean NOT NULL DEFAULT false,
    expires_at timestamptz,
    refused_at timestamptz,
    refusal jsonb,
    created_at timestamptz NOT NULL,
    UNIQUE (client_id, route, seller)
  );
  `,
);
