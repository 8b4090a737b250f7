import type { X509Certificate } from 'node:crypto';
import type * as X509 from '@peculiar/x509';
import type { RouteContext } from '#rail-sdk';
import { download, MINUTE, Unusable } from '../calls';

const KEEP_MS = 60 * MINUTE;
const MAX_LIST_BYTES = 10_000_000;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- slow to load, and most processes never need it
const x509 = (): typeof X509 => require('@peculiar/x509') as typeof X509;

const serialOf = ({ serialNumber }: { serialNumber: string }): string =>
  serialNumber.toLowerCase().replace(/^0+/, '');

/** By the CRL that the certificate names. A list that cannot be had or believed interrupts; it never means "no". */
export async function isRevoked(
  certificate: X509Certificate,
  issuer: X509Certificate,
  context: RouteContext,
  fresh: boolean,
): Promise<boolean> {
  const url = listAddressIn(certificate);
  const key = `revoked/${issuer.fingerprint256}/${url}`;
  let serials = fresh ? undefined : await context.shared.get<string[]>(key);
  if (!serials) {
    const list = await readList(url, issuer, context);
    serials = list.serials;
    await context.shared.set(
      key,
      serials,
      new Date(Math.min(list.nextUpdate, context.now().getTime() + KEEP_MS)),
    );
  }
  return serials.includes(serialOf(certificate));
}

function listAddressIn({ raw }: X509Certificate): string {
  const { X509Certificate, CRLDistributionPointsExtension } = x509();
  const url = new X509Certificate(raw.toString('base64'))
    .getExtension(CRLDistributionPointsExtension)
    ?.distributionPoints.flatMap(({ distributionPoint }) => distributionPoint?.fullName ?? [])
    .map(({ uniformResourceIdentifier }) => uniformResourceIdentifier ?? '')
    .find((address) => /^https?:/.test(address));
  if (!url) throw new Unusable('REVOCATION_UNKNOWN', 'A certificate names no revocation list.');
  return url;
}

async function readList(
  url: string,
  issuer: X509Certificate,
  context: RouteContext,
): Promise<{ serials: string[]; nextUpdate: number }> {
  const bytes = await download(url, context, MAX_LIST_BYTES);
  const list = await signedList(bytes, issuer).catch(() => undefined);
  const nextUpdate = list?.nextUpdate?.getTime() ?? 0;
  if (list && nextUpdate > context.now().getTime())
    return { serials: list.entries.map(serialOf), nextUpdate };
  throw new Unusable(
    'REVOCATION_UNKNOWN',
    `The revocation list at ${url} is missing, out of date or not its issuer's.`,
  );
}

async function signedList(
  bytes: Buffer | undefined,
  issuer: X509Certificate,
): Promise<X509.X509Crl | undefined> {
  const { X509Certificate, X509Crl } = x509();
  const list = new X509Crl(Uint8Array.from(bytes ?? []));
  return (await list.verify({ publicKey: new X509Certificate(issuer.toString()) })) ? list : undefined;
}
