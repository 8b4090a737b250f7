import type { Transport } from '#rail-sdk';
import { untilHalted } from '../api/errors';
import type { KsefCredential } from '../login/credential';
import { poll, reconcile, send } from './interactive';
import { untilSent } from './outcomes';

export const transport: Transport<KsefCredential> = {
  sendGroup: 'invoiceSend',
  polling: { firstMs: 400, maxMs: 60_000 },
  send: (parcel, context) => untilSent(send(parcel, context)),
  poll: (parcel, context) => untilHalted(poll(parcel, context)),
  reconcile: (parcel, context) => untilHalted(reconcile(parcel, context)),
};
