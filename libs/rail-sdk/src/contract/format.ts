import type { Finding, InvoiceSummary } from '#invoice';
import type { XmlDocument, XmlElement } from '#xml';
import type { Claim, RoutingFacts } from './claim';
import type { RulePack, Rules } from './rules';
import type { JsonObject, Mode } from './values';

/** How an invoice may travel on a rail that has batches. */
export type Carriage = 'any' | 'single' | 'batch';

export interface Reading {
  readonly summary: InvoiceSummary;
  /**
   * What makes two of a seller's invoices the same one to this rail, such as type and number. A second,
   * different document with the same identity is refused at intake.
   */
  readonly identity: string;
  /** What the transport will need and should not have to parse again. Comes back as `Parcel.details`. */
  readonly details?: JsonObject;
  readonly carriage?: Carriage;
  /** The bytes to send, where the rail would refuse them as they came. The original is kept too. */
  readonly bytes?: Uint8Array;
}

export interface ReadContext {
  readonly mode: Mode;
  readonly now: Date;
  /** The caller's values for {@link Format.options}. */
  readonly options: Readonly<Record<string, string>>;
}

/** A sending flag that has no place in the document itself. */
export interface SendOption {
  readonly name: string;
  readonly description: string;
}

/** Runs in a validation worker: pure, synchronous, and without any call. */
export interface Format {
  /** The documents that the route takes, in words, for the message that refuses any other. */
  readonly description: string;
  readonly options?: readonly SendOption[];
  /** Every pack that {@link Format.rules} may name, so that they can be installed ahead of use. */
  readonly packs?: readonly RulePack[];
  /** Whether the syntax is one that the route takes. Its profile is for `read` and the rules to judge. */
  accepts(root: XmlElement): boolean;
  /** Asked when the caller names no route. The strongest claim wins; without one, the route must be named. */
  claim?(facts: RoutingFacts): Claim | undefined;
  /** The official files that judge this document. Without any, its verdict is at best `unverified`. */
  rules?(root: XmlElement): Rules;
  /** Reads the document and runs the rail's built-in checks. `reading` is absent only beside an error. */
  read(
    document: XmlDocument,
    context: ReadContext,
  ): { readonly reading?: Reading; readonly findings: readonly Finding[] };
}
