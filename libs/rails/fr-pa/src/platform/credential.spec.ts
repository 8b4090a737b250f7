import { credential } from './credential';
import { causeOf } from './errors';

const VALUES = {
  token_url: 'https://pa.example/token',
  flow_url: 'https://pa.example/api',
  client_id: 'id',
  client_secret: 'the-secret',
};
const parse = (changes): any =>
  credential.parse({ ...VALUES, ...changes }, { mode: 'live', seller: 'FR88100000009' });

it.each(['', '/', '/v1', '/v1/', '/v1/flows'])('takes the Flow address with "%s" after it', (ending) => {
  expect(parse({ flow_url: VALUES.flow_url + ending }).credential.flowUrl).toBe(VALUES.flow_url);
});

it.each([
  { flow_url: 'http://pa.example' },
  { token_url: 'pa.example/token' },
  { directory_url: 'https://user:password@pa.example' },
  { headers: 'just-a-key' },
  { headers: 'Authorization: Bearer x' },
  { headers: 'X-Key: a\rHost: b' },
  { organization_id: 'a\nb' },
])('names the field that is wrong in %j', (changes) => {
  expect(parse(changes).field).toBe(Object.keys(changes)[0]);
});

it('repeats no secret that a platform echoes', () => {
  const account = parse({ headers: 'X-Key: the-api-key\nX-Version: 1' }).credential;
  const body = Buffer.from(
    JSON.stringify({ errorCode: 'DENIED', errorMessage: 'Line 1: the-secret, the-api-key' }),
  );
  expect(causeOf({ kind: 'reply', status: 403, headers: {}, body }, account)).toEqual({
    code: 'DENIED',
    message: 'The platform answered HTTP 403: Line 1: …, …',
  });
});
