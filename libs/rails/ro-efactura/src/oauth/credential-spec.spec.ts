import { credential } from './credential-spec';

const parse = (values) => credential.parse(values, { mode: 'live', seller: 'RO99999917' });
const jwt = `e30.${Buffer.from('{"exp":1800000000}').toString('base64url')}.c2ln`;
const application = { client_id: 'a', client_secret: 'b' };

it.each(['RO99999917', '99999917', 'ro 9999-9917'])('knows the seller typed as %s', (typed) => {
  expect(credential.sellerId(typed)).toBe('RO99999917');
});

it.each(['DE123456788', 'J40/1/2020', ''])('knows no seller typed as "%s"', (typed) => {
  expect(credential.sellerId(typed)).toBeUndefined();
});

it('expires only when it cannot be refreshed', () => {
  expect(parse({ access_token: `Bearer ${jwt}` })).toMatchObject({
    credential: { cif: '99999917', tokens: { access: jwt } },
    expiresAt: new Date(1_800_000_000_000),
  });
  expect(parse({ ...application, access_token: jwt, refresh_token: 'r' })).toHaveProperty(
    'expiresAt',
    undefined,
  );
});

it.each([
  [application, 'access_token'],
  [{ access_token: 'two\nlines' }, 'access_token'],
  [{ ...application, refresh_token: '"quoted"' }, 'refresh_token'],
  [{ refresh_token: 'r', client_id: 'a' }, 'client_secret'],
  [{ access_token: jwt, uploader_cif: 'none' }, 'uploader_cif'],
])('refuses %j by the field %s', (values, field) => {
  expect(parse(values)).toMatchObject({ field });
});
