import {
  createCipheriv,
  createDecipheriv,
  type KeyObject,
  privateDecrypt,
  publicEncrypt,
  randomBytes,
} from 'node:crypto';

const IV_BYTES = 12;
const TAG_BYTES = 16;

export interface Sealed {
  /** The AES key under RSA-OAEP, with SHA-256 for both the digest and the mask. */
  readonly wrappedKey: Buffer;
  /** IV, ciphertext, tag. */
  readonly content: Buffer;
}

export function seal(plain: Buffer, publicKey: KeyObject): Sealed {
  const key = randomBytes(16);
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-128-gcm', key, iv);
  return {
    wrappedKey: publicEncrypt({ key: publicKey, oaepHash: 'sha256' }, key),
    content: Buffer.concat([iv, cipher.update(plain), cipher.final(), cipher.getAuthTag()]),
  };
}

export function unseal({ wrappedKey, content }: Sealed, privateKey: KeyObject): Buffer {
  const key = privateDecrypt({ key: privateKey, oaepHash: 'sha256' }, wrappedKey);
  const decipher = createDecipheriv('aes-128-gcm', key, content.subarray(0, IV_BYTES), {
    authTagLength: TAG_BYTES,
  });
  decipher.setAuthTag(content.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(content.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]);
}
