import type { Cause, Interruption, Refused, Unknown } from '#rail-sdk';

/** ANAF reports errors inside HTTP 200, in words alone. The first match decides; the typos are ANAF's. */
const WORDINGS = [
  ['invalid-file', /Fisierul transmis nu este valid|Marime fisier transmis mai mare/],
  ['technical-error', /A aparut o eroare tehnica/],
  ['no-rights', /Nu aveti drept|Nu exista niciun CIF/],
  ['daily-cap', /S-au (facut|incarcat) deja/],
  ['no-such-upload', /Nu exista factura cu id_incarcare|nu exista inregistrata nici o factura/],
  ['no-messages', /Nu exista mesaje/],
  ['window-out-of-range', /nu poate in viitor|mai vechi de 60 de zile/],
  ['download-expired', /nu mai poate fi descarcat/],
  [
    'bad-request',
    /nu este un numar|Valorile acceptate|valoarea acceptata este DA|nu este inregistrat in Registrul/,
  ],
] as const;

export type ErrorCode = (typeof WORDINGS)[number][0] | 'unknown-error' | 'unreadable-reply';

export function classify(wording: string): ErrorCode {
  const withoutDiacritics = wording.normalize('NFD').replace(/\p{M}/gu, '');
  return WORDINGS.find(([, pattern]) => pattern.test(withoutDiacritics))?.[0] ?? 'unknown-error';
}

/** ANAF answered, but not with what was asked for. What that means depends on the call. */
export class AnafError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }

  get asCause(): Cause {
    return { code: this.code, message: this.message };
  }
}

export const unreadable = (what: string): AnafError =>
  new AnafError('unreadable-reply', `ANAF answered with something that is not ${what}.`);

export function isAnafError(error: unknown, ...codes: ErrorCode[]): error is AnafError {
  return error instanceof AnafError && codes.includes(error.code);
}

/** Ends a step with an outcome that is the same whatever the call was. */
export class Halt extends Error {
  constructor(readonly outcome: Interruption | Refused) {
    super(outcome.kind);
  }
}

/** The answer to an upload never came. */
export class LostReply extends Error {
  constructor(readonly outcome: Unknown) {
    super(outcome.code);
  }
}

/** The outcome of a question that failed. It says nothing about any invoice, and is asked again. */
export function interruptionOf(error: unknown): Interruption | Refused {
  if (error instanceof Halt) return error.outcome;
  if (!(error instanceof AnafError)) throw error;
  return { kind: error.code === 'no-rights' ? 'credential_refused' : 'temporary', ...error.asCause };
}

/** Whether a failed download leaves other messages worth trying. */
export function concernsOneMessage(error: unknown): boolean {
  if (error instanceof Halt) return 'scope' in error.outcome && error.outcome.scope === 'invoice';
  return error instanceof AnafError;
}
