import { randomUUID } from 'node:crypto';
import { MIMEType } from 'node:util';

const MAX_HEADER_BYTES = 16_000;
/** Peppol's messages have two. */
const MAX_PARTS = 8;

/** A MIME entity: a whole HTTP body with its headers, or one part of it. */
export interface Entity {
  /** Names are in lower case when they have been read. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: Buffer;
}

export function writeEntity({ headers, body }: Entity): Buffer {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.concat([Buffer.from(`${lines.join('')}\r\n`), body]);
}

export function readEntity(bytes: Buffer): Entity {
  const [head = ''] = /^.*?\n\r?\n/s.exec(bytes.toString('latin1', 0, MAX_HEADER_BYTES)) ?? [];
  const lines = head.replace(/\r?\n[ \t]+/g, ' ');
  const headers = [...lines.matchAll(/^([\w-]+):(.*)$/gm)].map(
    ([, name = '', value = '']) => [name.toLowerCase(), value.trim()] as const,
  );
  return { headers: Object.fromEntries(headers), body: bytes.subarray(head.length) };
}

/** `multipart/related`, with the SOAP envelope first. */
export function related(parts: readonly Entity[]): Entity {
  const boundary = `railclerk-${randomUUID()}`;
  const pieces = parts.flatMap((part) => [
    Buffer.from(`--${boundary}\r\n`),
    writeEntity(part),
    Buffer.from('\r\n'),
  ]);
  return {
    headers: { 'content-type': `multipart/related; boundary="${boundary}"; type="application/soap+xml"` },
    body: Buffer.concat([...pieces, Buffer.from(`--${boundary}--\r\n`)]),
  };
}

/** An entity that is not multipart is its own only part. Throws when its type cannot be read, or it has too many. */
export function partsOf(entity: Entity): Entity[] {
  const boundary = new MIMEType(entity.headers['content-type'] ?? 'application/soap+xml').params.get(
    'boundary',
  );
  if (!boundary) return [entity];
  const delimiter = `\r\n--${boundary}`;
  const body = Buffer.concat([Buffer.from('\r\n'), entity.body]);
  const parts: Entity[] = [];
  let start = body.indexOf(delimiter);
  for (let end; start >= 0 && (end = body.indexOf(delimiter, start + 1)) >= 0; start = end) {
    if (parts.length === MAX_PARTS) throw new Error('There are too many MIME parts.');
    parts.push(readEntity(body.subarray(start + delimiter.length, end)));
  }
  return parts;
}
