import type { RailContext } from './context';
import type { Interruption, Refused } from './outcome';
import type { Mode } from './values';

/** Enough for the console to draw a form. Fields of kind `secret` and `file` are never returned. */
export interface CredentialField {
  /** snake_case, as it is posted to `/credentials`. */
  readonly name: string;
  readonly label: string;
  readonly help?: string;
  /** A `file` is posted as its text, or in base64 when it is binary. */
  readonly kind: 'text' | 'secret' | 'url' | 'file' | 'choice';
  readonly choices?: readonly string[];
  readonly required?: boolean;
}

export type CredentialValues = Readonly<Record<string, string | undefined>>;

export type ParsedCredential<Credential> =
  | { readonly credential: Credential; readonly expiresAt?: Date }
  /** Says what to put right, and quotes no secret. */
  | { readonly field: string; readonly problem: string };

export interface CredentialOwner {
  readonly mode: Mode;
  readonly seller: string;
}

export interface CredentialSpec<Credential> {
  readonly fields: readonly CredentialField[];
  /** The seller's id as the format's reader reports it, from what a person typed; undefined if it is none. */
  sellerId(typed: string): string | undefined;
  /** Runs when a credential is posted and whenever it is loaded, so it makes no call. */
  parse(values: CredentialValues, owner: CredentialOwner): ParsedCredential<Credential>;
  /** Values that the simulator accepts for this seller, made on demand for sandbox clients. */
  forSandbox(seller: string): CredentialValues | Promise<CredentialValues>;
  /** Who the rail takes the caller to be when it counts calls. The seller, if left out. */
  account?(credential: Credential, seller: string): string;
  /** Tries a newly posted credential against the rail. After a short `held` it is called again. */
  verify?(context: RailContext<Credential>): Promise<{ readonly kind: 'verified' } | Refused | Interruption>;
}
