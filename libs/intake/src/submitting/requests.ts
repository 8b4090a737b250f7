import { z } from 'zod';
import { Problem } from '#kernel';
import type { Item } from './intake';

export const MAX_BATCH = 1000;

/** Null and empty count as left out, as they do in an invoice. */
const optional = <Value>(shape: z.ZodType<Value>) =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), shape.optional());

const ROUTE = optional(z.string('must be the name of one route'));
const ANEW = optional(z.union([z.boolean(), z.stringbool()], 'must be true or false'));
const OPTION = z
  .union([z.string(), z.boolean(), z.number()], 'must be one value')
  .transform(String)
  .refine((value) => /^[^\p{Cc}\p{Cs}]{0,1000}$/u.test(value), 'must be up to 1,000 printable characters');

const XML_QUERY = z.object({ route: ROUTE, anew: ANEW }).catchall(OPTION);
const ITEM = z.strictObject({
  route: ROUTE,
  anew: ANEW,
  options: optional(z.record(z.string(), OPTION)),
  xml: z.string('must be the document as a string'),
});
const BATCH = z.strictObject({
  items: z
    .array(z.unknown(), 'must be a list')
    .max(MAX_BATCH, `holds more than the limit of ${MAX_BATCH}. Split the batch`),
});

export function readXmlItem(query: unknown, body: unknown): Item {
  if (body !== undefined && !Buffer.isBuffer(body)) {
    throw new Problem(415, 'unsupported-media-type', 'Send the document with Content-Type: application/xml.');
  }
  const parsed = XML_QUERY.safeParse(query);
  if (!parsed.success) throw invalidRequest(parsed.error);
  const { route, anew = false, ...options } = parsed.data;
  return { submission: { route, options, xml: body ?? '' }, anew };
}

export function readBatch(body: unknown): (Item | Problem)[] {
  const parsed = BATCH.safeParse(body);
  if (!parsed.success) throw invalidRequest(parsed.error);
  return parsed.data.items.map(readItem);
}

function readItem(item: unknown): Item | Problem {
  const parsed = ITEM.safeParse(item);
  if (!parsed.success) return invalidRequest(parsed.error);
  const { anew = false, ...submission } = parsed.data;
  return { submission, anew };
}

function invalidRequest({ issues }: z.ZodError): Problem {
  const complaints = issues.map(
    ({ path, message }) => `${[...path, ''].join('.').replace(/\.$/, ' ')}${message}.`,
  );
  return new Problem(400, 'invalid-request', complaints.join(' '));
}
