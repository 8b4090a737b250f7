import type { Simulator, SimulatorHost } from '#rail-sdk';
import { Gate } from './gate';
import { Keyring } from './keyring';
import { Limits } from './limits';
import { loginEndpoints } from './login-endpoints';
import { Logins } from './logins';
import { onlineEndpoints } from './online-endpoints';
import type { Parts } from './parts';
import { Register } from './register';
import { Sessions } from './sessions';
import { Signer } from './signer';
import { statusEndpoints } from './status-endpoints';
import { upoEndpoints } from './upo-endpoints';

export async function assemble(host: SimulatorHost): Promise<Simulator> {
  const keys = await Keyring.open(host);
  const signer = new Signer(host);
  const limits = new Limits(host);
  const logins = new Logins(host, signer);
  const register = new Register(host, limits);
  const sessions = new Sessions(host, keys, register);
  const gate = new Gate(host, logins, limits, signer);
  const parts: Parts = { host, keys, signer, limits, logins, register, sessions, gate };

  return {
    endpoints: [loginEndpoints, onlineEndpoints, statusEndpoints, upoEndpoints].flatMap((of) => of(parts)),
    faults: ['error', 'invoice_status', 'session_status', 'slow', 'slow_login'],
    actions: {
      rotate_keys: () => keys.rotate(),
      expire_tokens: () => logins.expireTokens(),
    },
    errorReply: (status, retryAfter, request) => gate.errors.denied(status, retryAfter, request),
    sellerOf: (request) => logins.sellerOf(request),
  };
}
