import type { KeyObject, X509Certificate } from 'node:crypto';
import { unescape } from 'node:querystring';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { unseal } from './cipher';
import { certificateOf, type Envelope, readEnvelope, verifyEnvelope } from './envelope';
import { type Entity, partsOf } from './mime';
import type { UserMessage } from './pack';
import { digestOf } from './security';

/** Unpacking stops here, however far the stream would go on. */
const MAX_PAYLOAD_BYTES = 25_000_000;
/** For the SOAP envelope, and for the header of the document inside. Real ones have about 12,000 and 2,000. */
export const MAX_HEADER_BYTES = 64_000;
export const MAX_ID_LENGTH = 255;

type Code = `EBMS:${'0003' | '0004' | '0007' | '0009' | '0010' | '0011' | '0101' | '0102' | '0103' | '0303'}`;

/** A fault in a user message, under the ebMS code that its sender would be told. */
export class EbmsFault extends Error {
  constructor(
    readonly code: Code,
    message: string,
  ) {
    super(message);
  }
}

export interface OpenedMessage extends Omit<UserMessage, 'entity'> {
  readonly envelope: Envelope;
  /** The `cid:` of its payload. */
  readonly attachment: string;
}

/** Refuses by size and shape alone, before any XML is parsed at length. */
export function envelopeIn(entity: Entity): Envelope {
  const [first] = failing('EBMS:0007', () => partsOf(entity));
  if (!first) throw new EbmsFault('EBMS:0007', 'The body has no MIME part.');
  if (first.body.length > MAX_HEADER_BYTES)
    throw new EbmsFault('EBMS:0009', `The SOAP envelope is longer than ${MAX_HEADER_BYTES} bytes.`);
  const envelope = readEnvelope(entity);
  if (!envelope) throw new EbmsFault('EBMS:0009', 'This is no SOAP 1.2 envelope with an ebMS header.');
  return envelope;
}

export function messageIdIn({ messaging }: Envelope): string {
  const [id, another] = messaging.all('UserMessage/MessageInfo/MessageId');
  if (id?.value && id.value.length <= MAX_ID_LENGTH && !another) return id.value;
  throw new EbmsFault('EBMS:0009', 'This is not one user message with an id.');
}

/** Whose signature the message claims to bear. */
export function signerOf(envelope: Envelope): X509Certificate {
  if (!envelope.security?.first('Signature')) throw new EbmsFault('EBMS:0103', 'The message is not signed.');
  return failing('EBMS:0101', () => certificateOf(envelope, 'Signature'));
}

/** Verifies a user message's signature. Whether to trust its `sender` is for the caller to check. */
export async function openEnvelope(envelope: Envelope): Promise<OpenedMessage> {
  const id = messageIdIn(envelope);
  // A receipt would cover a second payload too, though nothing had stored it.
  const [part, another] = envelope.messaging.all('UserMessage/PayloadInfo/PartInfo');
  const attachment = part?.attribute('href');
  if (!attachment?.startsWith('cid:') || another)
    throw new EbmsFault('EBMS:0009', 'A message must have one payload, as an attachment.');

  const sender = signerOf(envelope);
  const digests = await verifyEnvelope(envelope, sender).catch(failAs('EBMS:0101'));
  if (!digests[attachment]) throw new EbmsFault('EBMS:0103', 'The payload is not signed.');
  if (Object.keys(digests).some((uri) => uri.startsWith('cid:') && uri !== attachment))
    throw new EbmsFault('EBMS:0011', 'An attachment is signed that is not the payload.');
  const receiver = failing(
    'EBMS:0103',
    () => certificateOf(envelope, 'EncryptedKey'),
    'The payload is not encrypted.',
  );
  return { id, envelope, attachment, sender, receiver, digests };
}

export async function openMessage(entity: Entity): Promise<OpenedMessage & UserMessage> {
  return { ...(await openEnvelope(envelopeIn(entity))), entity };
}

/** The Standard Business Document inside: decrypted, compared with its signed digest, and decompressed. */
export async function payloadOf(
  { envelope, attachment, digests }: OpenedMessage,
  key: KeyObject,
): Promise<Buffer> {
  const part = envelope.attachments.find(
    ({ headers }) => headers['content-id'] === `<${unescape(attachment.slice(4))}>`,
  );
  if (!part) throw new EbmsFault('EBMS:0011', 'The payload is missing.');
  const wrappedKey = Buffer.from(
    envelope.security?.valueAt('EncryptedKey/CipherData/CipherValue') ?? '',
    'base64',
  );
  // In the same words whichever step fails, so that the answer tells nothing about the key.
  const compressed = failing(
    'EBMS:0102',
    () => unseal({ wrappedKey, content: part.body }, key),
    'The payload cannot be decrypted.',
  );
  if (digestOf(compressed) !== digests[attachment])
    throw new EbmsFault('EBMS:0101', 'The payload is not the one that was signed.');
  return promisify(gunzip)(compressed, { maxOutputLength: MAX_PAYLOAD_BYTES }).catch(
    failAs('EBMS:0303', `The payload is not gzip, or holds more than ${MAX_PAYLOAD_BYTES} bytes.`),
  );
}

const failAs =
  (code: Code, words?: string) =>
  (error: unknown): never => {
    throw new EbmsFault(code, words ?? (error as Error).message);
  };

function failing<Result>(code: Code, step: () => Result, words?: string): Result {
  try {
    return step();
  } catch (error) {
    return failAs(code, words)(error);
  }
}
