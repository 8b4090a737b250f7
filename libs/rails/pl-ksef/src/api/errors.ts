import { z } from 'zod';
import { type Cause, Halt, type HttpReply, type Interruption, type Refused, type Unknown } from '#rail-sdk';

/** KSeF answered a call with a 4xx, and so did not act on it. */
export class KsefError extends Error {
  constructor(
    readonly status: number,
    /** KSeF's exception code, such as `21180`, or else `http-403`. */
    readonly code: string,
    message: string,
  ) {
    super(message);
  }

  get asCause(): Cause {
    return { code: this.code, message: this.message };
  }
}

/** The answer to a call that files an invoice was lost or unreadable. */
export class LostReply extends Error {
  constructor(readonly outcome: Unknown) {
    super(outcome.code);
  }
}

export const temporary = (code: string, message: string): Halt =>
  new Halt({ kind: 'temporary', code, message });
export const refused = (cause: Cause): Halt => new Halt({ kind: 'credential_refused', ...cause });

export function isKsefError(error: unknown, ...codes: string[]): error is KsefError {
  return error instanceof KsefError && (codes.length === 0 || codes.includes(error.code));
}

/** The result of a call, or undefined when KSeF answers one of these codes (or, given none, any 4xx). */
export async function unlessError<Result>(
  call: Promise<Result>,
  ...codes: string[]
): Promise<Result | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isKsefError(error, ...codes)) return undefined;
    throw error;
  }
}

/** What a step that ended early means. A call that KSeF refused says nothing about an invoice's fate. */
export function outcomeOfError(error: unknown): Interruption | Refused {
  if (error instanceof Halt) return error.outcome;
  if (!isKsefError(error)) throw error;
  return { kind: error.status === 403 ? 'credential_refused' : 'temporary', ...error.asCause };
}

export function untilHalted<Result>(step: Promise<Result>): Promise<Result | Interruption | Refused> {
  return step.catch(outcomeOfError);
}

const details = z.array(z.string()).nullish();

/** KSeF has two forms of error body: its own, and RFC 9457 problems. */
const errorBody = z.object({
  exception: z
    .object({
      exceptionDetailList: z.array(
        z.object({ exceptionCode: z.number(), exceptionDescription: z.string().nullish(), details }),
      ),
    })
    .optional(),
  errors: z.array(z.object({ code: z.number(), description: z.string().nullish(), details })).optional(),
  reasonCode: z.string().optional(),
  detail: z.string().optional(),
});

export function readError({ status, body }: HttpReply): KsefError {
  const { exception, errors, reasonCode, detail } = errorBody.safeParse(parseJson(body)).data ?? {};
  const own = exception?.exceptionDetailList[0];
  const first = own
    ? { ...own, code: own.exceptionCode, description: own.exceptionDescription }
    : errors?.[0];
  if (first) return new KsefError(status, String(first.code), describe(first));
  return new KsefError(status, reasonCode ?? `http-${status}`, detail ?? `KSeF answered HTTP ${status}.`);
}

export function describe(status: { description?: string | null; details?: string[] | null }): string {
  const { description, details } = status;
  return details?.length ? `${description?.replace(/\.$/, '')}: ${details.join('; ')}` : (description ?? '');
}

export function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}
