import type { Transport } from '#rail-sdk';
import type { Addressing } from './addressing';
import { As4Channel } from './as4/channel';
import { transportOver } from './channel';
import type { PeppolCredential } from './credential';
import { hostedChannel } from './hosted/channel';

export const transport: Transport<PeppolCredential> = transportOver((parcel, context) => {
  const { credential } = context;
  const addressing = parcel.details as Addressing;
  return 'provider' in credential
    ? hostedChannel(credential.provider, parcel, addressing, { apiKey: credential.apiKey, context })
    : new As4Channel(parcel, addressing, credential.signer, context);
});
