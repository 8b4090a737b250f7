import type { RailContext } from '#rail-sdk';

/** On whose behalf the caller acts. KSeF grants permissions, and counts calls, by it. */
export type LoginContext = { readonly type: 'Nip' | 'InternalId' | 'NipVatUe'; readonly value: string };

export interface KsefCredential {
  readonly context: LoginContext;
  readonly token: string;
}

export type KsefContext = RailContext<KsefCredential>;
