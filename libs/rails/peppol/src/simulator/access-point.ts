import { randomUUID } from 'node:crypto';
import {
  type Endpoint,
  escapeAttribute,
  escapeText,
  type SimulatedReply,
  type SimulatedRequest,
  type SimulatorHost,
  type Table,
} from '#rail-sdk';
import { type Notary, referenceTo, sha256, SIGNATURE_HERE, tokenOf, tokenReference, WSS } from './notary';
import { quirkOf } from './participants';
import type { Pki } from './pki';
import type { Traffic } from './traffic';
import { EbmsError, type Opened, openMessage, type Received } from './user-message';

const MEMORY_MS = 10 * 60_000;
const SOAP_XML = { 'content-type': 'application/soap+xml; charset=UTF-8' };

/** The buyer's access point. Like the widespread ones, it knows a repeat by its id for ten minutes only. */
export class AccessPoint {
  /** When each message was accepted. One that failed is not remembered, so its repeat is judged anew. */
  private readonly accepted: Table<number>;

  constructor(
    private readonly host: SimulatorHost,
    private readonly pki: Pki,
    private readonly notary: Notary,
    private readonly traffic: Traffic,
  ) {
    this.accepted = host.table('as4-messages');
  }

  readonly endpoint: Endpoint = {
    operation: 'send',
    method: 'POST',
    path: '/as4',
    handle: (request) => this.answer(request),
  };

  /** The seller is named only inside the encrypted payload, so each request is opened once for both uses. */
  private readonly opened = new WeakMap<SimulatedRequest, Opened>();

  sellerOf(request: SimulatedRequest): string | undefined {
    const { result } = this.open(request);
    return result instanceof EbmsError ? undefined : result.invoice.seller;
  }

  private open(request: SimulatedRequest): Opened {
    const opened = this.opened.get(request) ?? openMessage(request, this.pki, this.notary);
    this.opened.set(request, opened);
    return opened;
  }

  private answer(request: SimulatedRequest): SimulatedReply {
    const { id, result } = this.open(request);
    if (result instanceof EbmsError) return this.error(id, result);
    const { faults, ledger } = this.host;
    const { invoice } = result;
    if (faults.take('refuse_credentials', invoice)) {
      this.pki.noteRefusedSender();
      return this.error(id, new EbmsError('EBMS:0101', "The sender's certificate has been revoked."));
    }

    const now = this.host.now().getTime();
    const repeat = now - (this.accepted.get(id) ?? -Infinity) < MEMORY_MS;
    const refusal = repeat ? undefined : this.refusalOf(result);
    ledger.record({ ...invoice, filed: !repeat && !refusal });
    if (refusal) return this.error(id, refusal);
    if (!repeat) {
      this.accepted.set(id, now);
      this.traffic.deliver(invoice, result.instanceId, result.sender);
    }
    return repeat && faults.take('duplicate_error', invoice)
      ? this.error(id, new EbmsError('EBMS:4001', 'The message has been received before.'))
      : this.receipt(id, result);
  }

  private refusalOf({ recipient, invoice }: Received): EbmsError | undefined {
    if (quirkOf(recipient) === 'not-serviced') return new EbmsError('EBMS:0004', 'PEPPOL:NOT_SERVICED');
    const fault = this.host.faults.take('reject', invoice);
    if (!fault && quirkOf(recipient) !== 'refusing') return undefined;
    return new EbmsError(String(fault?.code ?? 'EBMS:0003'), 'The receiver does not take this message.');
  }

  private receipt(id: string, { parts, recipient }: Received): SimulatedReply {
    const quirk = quirkOf(recipient);
    const repeated = parts.map(({ uri, transform, digest }) => {
      const shown = quirk === 'mismatched-receipt' && uri.startsWith('cid:') ? sha256(digest) : digest;
      return `<ebbp:MessagePartNRInformation>${referenceTo(escapeAttribute(uri), escapeAttribute(transform), escapeText(shown))}</ebbp:MessagePartNRInformation>`;
    });
    const signer = this.pki.of(quirk === 'forged-receipt' ? 'sender' : 'receiver');
    const security =
      `<wsse:Security xmlns:wsse="${WSS}wssecurity-secext-1.0.xsd" S12:mustUnderstand="true">` +
      `${tokenOf(signer, 'token')}${SIGNATURE_HERE}</wsse:Security>`;
    const receipt = `<eb:Receipt><ebbp:NonRepudiationInformation xmlns:ebbp="http://docs.oasis-open.org/ebxml-bp/ebbp-signals-2.0">${repeated.join('')}</ebbp:NonRepudiationInformation></eb:Receipt>`;
    const body = this.notary.signParts(
      this.signal(id, receipt, security),
      ['signal', 'empty-body'],
      tokenReference('token'),
      signer,
    );
    return { status: 200, headers: SOAP_XML, body };
  }

  /** Unsigned, and under whichever HTTP status: real receivers differ in both. */
  private error(id: string, { code, message }: EbmsError): SimulatedReply {
    const error = `<eb:Error errorCode="${escapeAttribute(code)}" severity="failure"><eb:ErrorDetail>${escapeText(message)}</eb:ErrorDetail></eb:Error>`;
    return {
      status: code === 'EBMS:0004' ? 500 : code === 'EBMS:0003' ? 200 : 400,
      headers: SOAP_XML,
      body: this.signal(id, error),
    };
  }

  private signal(refersTo: string, content: string, security = ''): string {
    return (
      `<S12:Envelope xmlns:S12="http://www.w3.org/2003/05/soap-envelope" xmlns:wsu="${WSS}wssecurity-utility-1.0.xsd"><S12:Header>${security}` +
      `<eb:Messaging xmlns:eb="http://docs.oasis-open.org/ebxml-msg/ebms/v3.0/ns/core/200704/" S12:mustUnderstand="true" wsu:Id="signal"><eb:SignalMessage>` +
      `<eb:MessageInfo><eb:Timestamp>${this.host.now().toISOString()}</eb:Timestamp><eb:MessageId>${randomUUID()}@sandbox</eb:MessageId>` +
      `${refersTo && `<eb:RefToMessageId>${escapeText(refersTo)}</eb:RefToMessageId>`}</eb:MessageInfo>${content}` +
      `</eb:SignalMessage></eb:Messaging></S12:Header><S12:Body wsu:Id="empty-body"/></S12:Envelope>`
    );
  }
}
