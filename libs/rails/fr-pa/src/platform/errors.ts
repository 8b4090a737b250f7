import { z, type ZodType } from 'zod';
import { type Cause, Halt, type HttpReply, type Interruption, type Refused } from '#rail-sdk';
import type { Account } from './account';

const MAX_QUOTED_LENGTH = 1000;
/** A shorter header value is a version or a flag, and hiding it would garble the message. */
const SHORTEST_SECRET = 8;

/** AFNOR's error body, or OAuth2's. */
const errorBody = z.object({
  errorCode: z.coerce.string().optional(),
  errorMessage: z.string().nullish(),
  details: z.string().nullish().catch(undefined),
  error: z.string().optional().catch(undefined),
  error_description: z.string().nullish(),
});

export const temporary = (cause: Cause): Halt => new Halt({ kind: 'temporary', ...cause });
export const refused = (cause: Cause): Halt => new Halt({ kind: 'credential_refused', ...cause });

export const UNREADABLE: Cause = {
  code: 'unreadable-reply',
  message: 'The platform answered with a body that the AFNOR API does not describe.',
};

/** Undefined unless the body is JSON of that shape. Fields that the shape does not name are ignored. */
export function bodyOf<Body>({ body }: HttpReply, shape: ZodType<Body>): Body | undefined {
  try {
    return shape.parse(JSON.parse(body.toString()));
  } catch {
    return undefined;
  }
}

/** The platform's own words for a refusal, without any secret that it echoes. */
export function causeOf(reply: HttpReply, { clientSecret, headers }: Account): Cause {
  const said = bodyOf(reply, errorBody);
  const words = [said?.errorMessage, said?.details, said?.error_description].filter(Boolean).join(' ');
  const quoted = [clientSecret, ...Object.values(headers).filter(({ length }) => length >= SHORTEST_SECRET)]
    .reduce((text, secret) => text.replaceAll(secret, '…'), words)
    .slice(0, MAX_QUOTED_LENGTH);
  return {
    code: (said?.errorCode ?? said?.error)?.slice(0, 64) || `http-${reply.status}`,
    message: `The platform answered HTTP ${reply.status}${quoted ? `: ${quoted}` : '.'}`,
  };
}

export async function untilHalted<const Result>(
  step: () => Promise<Result>,
): Promise<Result | Interruption | Refused> {
  try {
    return await step();
  } catch (error) {
    if (error instanceof Halt) return error.outcome;
    throw error;
  }
}
