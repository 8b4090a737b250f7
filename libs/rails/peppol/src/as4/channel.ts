import {
  type HttpReply,
  MINUTE,
  type Outcome,
  type Parcel,
  type Refused,
  type RouteContext,
  type Signer,
} from '#rail-sdk';
import type { Addressing } from '../addressing';
import { targetOf } from '../calls';
import { type Channel, firstInDoubt, forPerson, noteHandover, noteRefusal } from '../channel';
import { AS4_PROFILE } from '../discovery/metadata';
import { type AccessPoint, accessPointOf, isSame } from '../discovery/receiver';
import { BadCertificate, certificateFrom, checkCertificate, commonNameOf } from '../trust/certificates';
import { sandboxSigner } from '../trust/sandbox-pki';
import { readEntity, writeEntity } from './mime';
import { pack, type UserMessage } from './pack';
import { DUPLICATE, readSignal, type Signal } from './signal';
import { openMessage } from './unpack';

/** Receivers forget a message's id after ten minutes. The last one is left for the resend to arrive in. */
const RESEND_WINDOW_MS = 9 * MINUTE;
const TIMEOUT_MS = 55_000;
const MAX_SIGNAL_BYTES = 1_000_000;

const STORED_MESSAGE = 'as4-message';
/** Faults in the message itself, which no retry cures. */
const PERMANENT = /^EBMS:(000[123789]|001[01]|0103|0303)$/;

type ErrorSignal = Extract<Signal, { kind: 'error' }>;

/**
 * Straight to the buyer's access point. AS4 has no way to ask what became of a message, so a doubt is
 * settled by sending the very same bytes while the receiver still knows them for a repeat.
 */
export class As4Channel implements Channel {
  readonly name = 'as4';

  /** Without a signer, the sandbox's own is used. */
  constructor(
    private readonly parcel: Parcel,
    private readonly addressing: Addressing,
    private readonly signer: Signer | undefined,
    private readonly context: RouteContext,
  ) {}

  async send(): Promise<Outcome> {
    const { parcel, addressing, context } = this;
    const doubt = parcel.resendOrdered ? undefined : firstInDoubt(parcel);
    if (doubt) return this.whyNotAgain() ?? this.repeat(doubt.references.endpoint ?? '');

    const signer = this.signer ?? (await sandboxSigner(context));
    if (context.now() > new Date(signer.certificate.validTo)) {
      const message = `The access point certificate expired on ${signer.certificate.validTo}.`;
      return { kind: 'credential_refused', code: 'CERTIFICATE_EXPIRED', message };
    }
    const accessPoint = await accessPointOf(addressing, context);
    if (accessPoint.kind !== 'found') return accessPoint;
    const answer = await this.post(await this.messageFor(accessPoint, signer), accessPoint.url);
    if (answer.kind !== 'error') return answer;
    await noteRefusal(parcel, answer.code);
    return this.afterError(answer, accessPoint, signer);
  }

  follow(): Promise<Outcome> {
    const message = 'No valid receipt came, so the same message is sent again.';
    return Promise.resolve(
      this.whyNotAgain() ?? {
        kind: 'resend',
        because: 'repeat_is_harmless',
        code: 'RECEIPT_MISSING',
        message,
      },
    );
  }

  private whyNotAgain(): Outcome | undefined {
    const { attempt, earlierAttempts } = this.parcel;
    const { unsettled } = attempt.references;
    if (unsettled) return forPerson(attempt.references.signal ?? DUPLICATE, unsettled);
    const { handed_over_at = '', message_id, receiver_seat } = firstInDoubt(this.parcel)?.references ?? {};
    if (this.context.now().getTime() - Date.parse(handed_over_at) <= RESEND_WINDOW_MS) return undefined;
    const last = [...earlierAttempts, attempt].findLast(
      ({ references }) => references.message_id,
    )?.references;
    return forPerson(
      'RESEND_WINDOW_CLOSED',
      `No valid receipt came within nine minutes, and a later repeat could be delivered twice. Ask the buyer or its access point ${last?.receiver_seat ?? receiver_seat} about the message ${last?.message_id ?? message_id}.`,
    );
  }

  /** Only a receipt settles a doubt: an error may be this receiver's way of refusing a repeat. */
  private async repeat(url: string): Promise<Outcome> {
    const message = await this.stored();
    if (!message) throw new Error('The stored AS4 message is missing.');
    const answer = await this.post(message, url);
    if (answer.kind !== 'error') return answer;
    const words = `The access point answered a repeat with an error (${answer.detail}), so the first copy may have arrived.`;
    return PERMANENT.test(answer.code) || concernsLookup(answer)
      ? this.unsettled(answer.code, words)
      : { kind: 'temporary', code: answer.code, message: words };
  }

  /** The stored message is sent again, unless either side's certificate has changed since it was built. */
  private async messageFor(accessPoint: AccessPoint, sender: Signer): Promise<UserMessage> {
    const { parcel, addressing, context } = this;
    const receiver = certificateFrom(accessPoint.certificate);
    const stored = parcel.earlierAttempts.length > 0 ? await this.stored() : undefined;
    if (stored?.receiver.raw.equals(receiver.raw) && stored.sender.raw.equals(sender.certificate.raw))
      return stored;

    const invoice = await parcel.bytes();
    const message = await pack({
      invoice,
      addressing,
      instanceId: parcel.id,
      sender,
      receiver,
      now: context.now(),
    });
    await parcel.keep(STORED_MESSAGE, { bytes: writeEntity(message.entity), mediaType: 'message/rfc822' });
    return message;
  }

  private async stored(): Promise<UserMessage | undefined> {
    const bytes = await this.parcel.kept(STORED_MESSAGE);
    return bytes && openMessage(readEntity(bytes));
  }

  private async post(message: UserMessage, url: string): Promise<Outcome | ErrorSignal> {
    const { parcel, addressing, context } = this;
    // Among these are the figures for a provider's monthly reports.
    await noteHandover(parcel, this.name, context.now(), {
      endpoint: url,
      message_id: message.id,
      instance_id: parcel.id,
      transport_profile: AS4_PROFILE,
      sender_seat: commonNameOf(message.sender),
      receiver_seat: commonNameOf(message.receiver),
      sender: addressing.sender,
      sender_country: addressing.senderCountry,
      receiver: addressing.receiver,
      document_type: addressing.documentType,
      process: addressing.process,
    });
    const reply = await context.http.file({
      ...targetOf(url, context),
      group: 'send',
      method: 'POST',
      headers: { 'content-type': message.entity.headers['content-type'] ?? '', 'mime-version': '1.0' },
      body: message.entity.body,
      timeoutMs: TIMEOUT_MS,
      maxReplyBytes: MAX_SIGNAL_BYTES,
      readServerErrors: true,
    });
    const answer = reply.kind === 'reply' ? await this.read(reply, message) : reply;
    if (answer.kind === 'temporary' || answer.kind === 'throttled' || answer.kind === 'held') {
      await noteRefusal(parcel, answer.kind);
    }
    return answer;
  }

  private async read(reply: HttpReply, message: UserMessage): Promise<Outcome | ErrorSignal> {
    const signal = await readSignal(reply, message);
    switch (signal.kind) {
      case 'receipt':
        return {
          kind: 'accepted',
          railId: message.id,
          proof: 'access_point',
          receipt: { bytes: signal.bytes, mediaType: 'application/xml' },
        };
      case 'invalid':
        return {
          kind: 'unknown',
          code: 'RECEIPT_INVALID',
          message: `The access point's answer proves nothing. ${signal.reason}`,
        };
      case 'error':
        if (signal.code === DUPLICATE) {
          return this.unsettled(
            DUPLICATE,
            `The access point has seen the message ${message.id} before, but does not say whether it took it.`,
          );
        }
        // A missing or invalid receipt says nothing about the message.
        return /^EBMS:030[12]$/.test(signal.code)
          ? { kind: 'unknown', code: signal.code, message: signal.detail }
          : signal;
      case 'none': {
        const turnedAway = reply.status >= 400 && reply.status < 500;
        const words = `The access point answered HTTP ${reply.status} without a receipt.`;
        return { kind: turnedAway ? 'temporary' : 'unknown', code: `HTTP_${reply.status}`, message: words };
      }
    }
  }

  private async afterError(error: ErrorSignal, used: AccessPoint, signer: Signer): Promise<Outcome> {
    const { code, bytes } = error;
    const cause = { code, message: `The buyer's access point refused the message: ${error.detail}` };
    const rejected: Outcome = {
      kind: 'rejected',
      ...cause,
      receipt: { bytes, mediaType: 'application/xml' },
    };
    if (PERMANENT.test(code)) return rejected;
    if (!concernsLookup(error)) return { kind: 'temporary', ...cause };

    const refusal = code === 'EBMS:0101' && (await refusalOf(signer, this.context));
    if (refusal) return refusal;
    const current = await accessPointOf(this.addressing, this.context, used);
    if (current.kind !== 'found') return current;
    if (!isSame(current, used))
      return { kind: 'resend', because: 'absent', routine: this.parcel.attempt.number === 1, ...cause };
    // A fault in security is not the invoice's, so it can be retried once someone has seen to it.
    return code === 'EBMS:0004' ? rejected : { kind: 'failed', ...cause };
  }

  private async unsettled(signal: string, words: string): Promise<Outcome> {
    await this.parcel.checkpoint({ signal, unsettled: words.slice(0, 1000) });
    return forPerson(signal, words);
  }
}

/** Whether the buyer may have moved, or its access point changed certificates, since the lookup. */
const concernsLookup = ({ code, detail }: ErrorSignal): boolean =>
  code === 'EBMS:0101' ||
  code === 'EBMS:0102' ||
  (code === 'EBMS:0004' && detail.includes('PEPPOL:NOT_SERVICED'));

/** Why the network would not take messages under our own certificate, if it would not. */
export async function refusalOf(
  { certificate }: Signer,
  context: RouteContext,
): Promise<Refused | undefined> {
  try {
    await checkCertificate(certificate, 'accessPoint', context, { fresh: true });
    return undefined;
  } catch (error) {
    if (error instanceof BadCertificate)
      return { kind: 'credential_refused', code: error.code, message: error.message };
    throw error;
  }
}
