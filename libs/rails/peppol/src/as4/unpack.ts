import type { KeyObject } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { unseal } from './cipher';
import { certificateOf, type Envelope, readEnvelope, verifyEnvelope } from './envelope';
import type { Entity } from './mime';
import type { UserMessage } from './pack';
import { digestOf } from './security';

const MAX_PAYLOAD_BYTES = 100_000_000;

/** A fault in a user message, under the ebMS code that its sender would be told. */
export class EbmsFault extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export interface OpenedMessage extends UserMessage {
  readonly envelope: Envelope;
  /** The `cid:` of its payload. */
  readonly attachment: string;
}

/** Reads a user message and verifies its signature. Whether to trust its `sender` is for the caller to check. */
export async function openMessage(entity: Entity): Promise<OpenedMessage> {
  const envelope = readEnvelope(entity);
  const id = envelope?.messaging.valueAt('UserMessage/MessageInfo/MessageId');
  const attachment = envelope?.messaging.first('UserMessage/PayloadInfo/PartInfo')?.attribute('href');
  if (!envelope || !id || !attachment?.startsWith('cid:'))
    throw new EbmsFault('EBMS:0009', 'This is no user message with a payload.');

  const signed = await failingAs('EBMS:0101', async () => {
    const sender = certificateOf(envelope, 'Signature');
    return { sender, digests: await verifyEnvelope(envelope, sender) };
  });
  if (!signed.digests[attachment]) throw new EbmsFault('EBMS:0103', 'The payload is not signed.');
  const receiver = await failingAs('EBMS:0103', () => certificateOf(envelope, 'EncryptedKey'));
  return { id, entity, envelope, attachment, receiver, ...signed };
}

/** The Standard Business Document inside: decrypted, compared with its signed digest, and decompressed. */
export async function payloadOf(
  { envelope, attachment, digests }: OpenedMessage,
  key: KeyObject,
): Promise<Buffer> {
  const part = envelope.attachments.find(
    ({ headers }) => headers['content-id'] === `<${attachment.slice(4)}>`,
  );
  if (!part) throw new EbmsFault('EBMS:0011', 'The payload is missing.');
  const wrappedKey = Buffer.from(
    envelope.security?.valueAt('EncryptedKey/CipherData/CipherValue') ?? '',
    'base64',
  );
  const compressed = await failingAs('EBMS:0102', () => unseal({ wrappedKey, content: part.body }, key));
  if (digestOf(compressed) !== digests[attachment])
    throw new EbmsFault('EBMS:0101', 'The payload is not the one that was signed.');
  return failingAs('EBMS:0303', () => promisify(gunzip)(compressed, { maxOutputLength: MAX_PAYLOAD_BYTES }));
}

async function failingAs<Result>(code: string, step: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (error) {
    throw new EbmsFault(code, (error as Error).message);
  }
}
