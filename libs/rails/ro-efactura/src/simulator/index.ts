import type { SimulatorFactory } from '#rail-sdk';
import { Gate } from './gate';
import { listEndpoints } from './list-endpoints';
import { LoginServer } from './login-server';
import { messageEndpoints } from './message-endpoints';
import { Register } from './register';
import { Seal } from './seal';
import { postRemark, seedMessages } from './seed';
import { uploadEndpoints } from './upload-endpoints';

/** ANAF, from its published API descriptions. It shares no protocol code with the rail. */
export const anafSimulator: SimulatorFactory = (host) => {
  const logins = new LoginServer(host);
  const gate = new Gate(host, logins);
  const register = new Register(host);
  return {
    endpoints: [
      ...logins.endpoints,
      ...uploadEndpoints(host, gate, register),
      ...messageEndpoints(host, gate, register, new Seal(host)),
      ...listEndpoints(host, gate, register),
    ],
    faults: ['error', 'slow', 'list_lag', 'accept_repeats', 'clock_behind'],
    actions: {
      expire_tokens: () => logins.expireAccessTokens(),
      buyer_message: (script) => postRemark(host, register, script),
      seed: (script) => seedMessages(host, register, script),
    },
    sellerOf({ query }) {
      const cif =
        query.get('cif') ??
        register.uploads.get(query.get('id_incarcare') ?? '')?.cif ??
        register.messages.get(query.get('id') ?? '')?.cif;
      return cif && `RO${cif}`;
    },
  };
};
