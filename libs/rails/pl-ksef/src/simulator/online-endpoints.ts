import { z } from 'zod';
import { jsonReply, type Endpoint, type SimulatedReply, type SimulatedRequest } from '#rail-sdk';
import { BadRequest, bodyOf } from './errors';
import { hashOf, iso, vatNumber } from './identifiers';
import { decrypt } from './keyring';
import { nipOf, type Login } from './logins';
import type { Parts } from './parts';
import { OPENING } from './sessions';

const SESSION_MS = 12 * 3_600_000;
const PROCESSING_MS = 300;

const HASH = z.base64().length(44);
const SENDING = z.object({
  invoiceHash: HASH,
  invoiceSize: z.int().positive(),
  encryptedInvoiceHash: HASH,
  encryptedInvoiceSize: z.int().positive(),
  encryptedInvoiceContent: z.string(),
  offlineMode: z.boolean().default(false),
  hashOfCorrectedInvoice: HASH.nullish(),
});

export function onlineEndpoints({ host, gate, limits, register, sessions }: Parts): Endpoint[] {
  function send(request: SimulatedRequest, login: Login): SimulatedReply {
    const body = bodyOf(request, SENDING);
    const session = sessions.own(login, request.params.session, 'online');
    sessions.assertOpen(session);
    if (register.inSession(session.reference).length >= limits.sizes.maxInvoices) throw new BadRequest(21155);
    const ciphertext = Buffer.from(body.encryptedInvoiceContent, 'base64');
    if (ciphertext.length !== body.encryptedInvoiceSize) throw new BadRequest(21402);
    if (hashOf(ciphertext) !== body.encryptedInvoiceHash) throw new BadRequest(21403);

    const now = host.now().getTime();
    const slow = host.faults.take('slow', { operation: 'send', seller: vatNumber(nipOf(login.context)) });
    const { reference } = register.receive({
      session,
      bytes: session.cipher && decrypt(session.cipher, ciphertext),
      declared: { hash: body.invoiceHash, size: body.invoiceSize },
      offline: body.offlineMode,
      receivedAt: now,
      readyAt: now + (slow?.ms ?? PROCESSING_MS),
    });
    return jsonReply(202, { referenceNumber: reference });
  }

  return [
    gate.secured('openOnline', 'POST /sessions/online', 'onlineSession', (request, login) => {
      const { reference, validUntil } = sessions.open('online', login, bodyOf(request, OPENING), SESSION_MS);
      return jsonReply(201, { referenceNumber: reference, validUntil: iso(validUntil) });
    }),
    gate.secured('send', 'POST /sessions/online/{session}/invoices', 'invoiceSend', send),
    gate.secured(
      'closeOnline',
      'POST /sessions/online/{session}/close',
      'onlineSessionClose',
      (request, login) => {
        const session = sessions.own(login, request.params.session, 'online');
        sessions.assertOpen(session);
        sessions.save({ ...session, closedAt: host.now().getTime() });
        return { status: 204 };
      },
    ),
  ];
}
