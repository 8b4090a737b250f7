import { verify, type X509Certificate } from 'node:crypto';
import { asn1, util } from 'node-forge';

const DISTRIBUTION_POINTS = '2.5.29.31';
/** `uniformResourceIdentifier` among the kinds of name. */
const URI_TAG = 6;

/** By the signature algorithm's object identifier: RSA, then ECDSA. */
const HASHES: Readonly<Record<string, string>> = {
  '1.2.840.113549.1.1.11': 'sha256',
  '1.2.840.113549.1.1.12': 'sha384',
  '1.2.840.113549.1.1.13': 'sha512',
  '1.2.840.10045.4.3.2': 'sha256',
};

export interface RevocationList {
  /** In hex. */
  readonly serials: string[];
  readonly nextUpdate: Date;
}

/** The HTTP address of the CRL that a certificate names. */
export function listAddressIn({ raw }: X509Certificate): string | undefined {
  const extension = descendants(parse(raw.toString('binary'))).find(
    (node) => oidOf(children(node)[0]) === DISTRIBUTION_POINTS,
  );
  if (!extension) return undefined;
  return descendants(parse(contentOf(children(extension).at(-1))))
    .filter(({ tagClass, type }) => tagClass === asn1.Class.CONTEXT_SPECIFIC && Number(type) === URI_TAG)
    .map(contentOf)
    .find((address) => /^https?:/.test(address));
}

/**
 * An RFC 5280 list in DER, if this issuer signed it. Read with forge, because the X.509 library refuses a
 * list of more than about a thousand entries.
 */
export function readList(bytes: Buffer, issuer: X509Certificate): RevocationList | undefined {
  try {
    const [signed, algorithm, signature] = children(parse(bytes.toString('binary')));
    const hash = HASHES[oidOf(children(algorithm)[0]) ?? ''];
    if (!signed || !hash) return undefined;
    // A bit string starts with its count of unused bits.
    const value = Buffer.from(contentOf(signature).slice(1), 'binary');
    if (!verify(hash, Buffer.from(asn1.toDer(signed).getBytes(), 'binary'), issuer.publicKey, value))
      return undefined;

    // After an optional version: the algorithm, the issuer, this update, the next, and the entries if there are any.
    const [, , , next, entries] = children(signed).filter((field) => !is(field, asn1.Type.INTEGER));
    const toDate = is(next, asn1.Type.UTCTIME) ? asn1.utcTimeToDate : asn1.generalizedTimeToDate;
    const revoked = is(entries, asn1.Type.SEQUENCE) ? children(entries) : [];
    return {
      nextUpdate: toDate(contentOf(next)),
      serials: revoked.map((entry) => Buffer.from(contentOf(children(entry)[0]), 'binary').toString('hex')),
    };
  } catch {
    return undefined;
  }
}

type Node = asn1.Asn1 | undefined;

// Forge takes its options here, though its types say otherwise. It would guess that a signature holds more ASN.1.
const parse = (der: string): asn1.Asn1 =>
  asn1.fromDer(der, { decodeBitStrings: false } as unknown as boolean);

const is = (node: Node, type: asn1.Type): boolean =>
  node?.tagClass === asn1.Class.UNIVERSAL && node.type === type;
const children = (node: Node): asn1.Asn1[] => (Array.isArray(node?.value) ? node.value : []);
const descendants = (node: asn1.Asn1): asn1.Asn1[] => [node, ...children(node).flatMap(descendants)];
const contentOf = (node: Node): string => (typeof node?.value === 'string' ? node.value : '');
const oidOf = (node: Node): string | undefined =>
  is(node, asn1.Type.OID) ? asn1.derToOid(util.createBuffer(contentOf(node))) : undefined;
