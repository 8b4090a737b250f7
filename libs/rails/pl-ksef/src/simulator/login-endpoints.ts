import { z } from 'zod';
import { jsonReply, type Endpoint, type SimulatedReply, type SimulatedRequest } from '#rail-sdk';
import { BadRequest, bodyOf } from './errors';
import { iso, newReference } from './identifiers';
import { CONTEXT, type Login } from './logins';
import type { Parts } from './parts';
import { statusOf, type Verdict } from './statuses';

const TOKEN_LOGIN = z.object({
  challenge: z.string().length(36),
  contextIdentifier: CONTEXT,
  encryptedToken: z.base64(),
  publicKeyId: z.base64().length(44).nullish(),
});

const TOKEN_METHOD = { category: 'Token', code: 'token.ksef', displayName: 'Token KSeF' };

/** Any token that starts with `sandbox-` is good, except that `sandbox-fail-425` ends in status 425, and so on. */
function judgeToken(plain: string | undefined, challengedAt: number): Verdict {
  if (plain === undefined) return { code: 450, detail: 'Nieprawidłowe szyfrowanie tokena' };
  if (!plain.endsWith(`|${challengedAt}`)) return { code: 450, detail: 'Nieprawidłowy czas tokena' };
  if (!plain.startsWith('sandbox-')) return { code: 450, detail: 'Nieprawidłowy token' };
  return { code: Number(/^sandbox-fail-(\d{3})/.exec(plain)?.[1] ?? 200) };
}

export function loginEndpoints({ host, gate, keys, logins }: Parts): Endpoint[] {
  const started = (login: Login): SimulatedReply =>
    jsonReply(202, {
      referenceNumber: login.reference,
      authenticationToken: logins.token('operation', login),
    });

  function tokenLogin(request: SimulatedRequest): SimulatedReply {
    const { challenge, contextIdentifier, encryptedToken, publicKeyId } = bodyOf(request, TOKEN_LOGIN);
    const plain = keys.unwrap('KsefTokenEncryption', encryptedToken, publicKeyId)?.toString();
    const verdict = judgeToken(plain, logins.spendChallenge(challenge));
    return started(
      logins.start(contextIdentifier, { token: newReference('EC', host.now().getTime()) }, verdict),
    );
  }

  function loginStatus(request: SimulatedRequest): SimulatedReply {
    const login = logins.bearer('operation', request);
    if (login.reference !== request.params.reference) throw new BadRequest(21304);
    return jsonReply(200, {
      startDate: iso(login.startedAt),
      authenticationMethod: 'Token',
      authenticationMethodInfo: TOKEN_METHOD,
      status: statusOf('login', logins.verdictOf(login)),
      isTokenRedeemed: login.redeemed ?? false,
    });
  }

  return [
    gate.open('publicKeys', 'GET /security/public-key-certificates', () => jsonReply(200, keys.published())),
    gate.open('challenge', 'POST /auth/challenge', ({ remoteAddress }) =>
      jsonReply(200, { ...logins.challenge(), clientIp: remoteAddress }),
    ),
    gate.open('login', 'POST /auth/ksef-token', tokenLogin),
    gate.open('loginStatus', 'GET /auth/{reference}', loginStatus),
    gate.open('redeem', 'POST /auth/token/redeem', (request) => {
      const login = logins.bearer('operation', request);
      logins.redeem(login);
      const [accessToken, refreshToken] = [logins.token('access', login), logins.token('refresh', login)];
      return jsonReply(200, { accessToken, refreshToken });
    }),
    gate.open('refresh', 'POST /auth/token/refresh', (request) =>
      jsonReply(200, { accessToken: logins.token('access', logins.bearer('refresh', request)) }),
    ),
  ];
}
