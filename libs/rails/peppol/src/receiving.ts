import type { PeppolCredential } from './credential';
import { as4Entrance } from './inbound/entrance';
import { receiverBeside } from './inbound/receiver';

export const entrance = as4Entrance<PeppolCredential>((credential) =>
  'provider' in credential ? undefined : credential,
);

export const receiver = receiverBeside(entrance, (sync, context) => {
  const { credential } = context;
  return 'provider' in credential
    ? credential.provider.sync(sync, { apiKey: credential.apiKey, context })
    : undefined;
});
