import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

const FORMAT = 1;
const IV_END = 13;
const TAG_BYTES = 16;

/**
 * Encrypts secrets for the database with AES-256-GCM, as: format byte, IV, ciphertext, tag. Columns that
 * hold its output are named `sealed…`, which is how key rotation finds them.
 */
export class Vault {
  private readonly key: Buffer;

  constructor(masterKey: string) {
    this.key = Buffer.from(masterKey, 'base64');
  }

  seal(value: unknown): Buffer {
    const iv = randomBytes(IV_END - 1);
    const cipher = createCipheriv('aes-256-gcm', this.key, iv);
    return Buffer.concat([
      Buffer.of(FORMAT),
      iv,
      cipher.update(JSON.stringify(value)),
      cipher.final(),
      cipher.getAuthTag(),
    ]);
  }

  /** Throws when the value was sealed under another key, or has been altered. */
  open<Value>(sealed: Buffer): Value {
    const decipher = createDecipheriv('aes-256-gcm', this.key, sealed.subarray(1, IV_END), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    const plain = Buffer.concat([decipher.update(sealed.subarray(IV_END, -TAG_BYTES)), decipher.final()]);
    return JSON.parse(plain.toString()) as Value;
  }
}
