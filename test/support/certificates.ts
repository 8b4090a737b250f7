import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const KEYS = {
  rsa: ['rsa:2048'],
  weakRsa: ['rsa:1024'],
  ecdsa: ['ec', '-pkeyopt', 'ec_paramgen_curve:P-256'],
};

/** Skips, and says so, on a machine without these programs. */
export function describeWith(programs, name, body) {
  const missing = programs.filter((program) => spawnSync(program, ['version']).error);
  if (missing.length === 0) return describe(name, body);
  process.stderr.write(`Skipped "${name}": it needs ${missing.join(' and ')}\n`);
  it.skip(name, body);
}

/** Runs a program among these files, and returns what it prints. */
export function runAmong(files: Record<string, string | Buffer>, program: string, ...args: string[]): Buffer {
  const cwd = mkdtempSync(join(tmpdir(), 'railclerk-keys-'));
  try {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
    return execFileSync(program, args, { cwd, stdio: 'pipe' });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** A self-signed seal, valid for a year from now, in the forms in which OpenSSL saves one. */
export function makeSeal(kind: keyof typeof KEYS, name = 'Kawa & <Herbata>, Łódź') {
  const subject = `/C=PL/O=Palarnia/organizationIdentifier=VATPL-1234563218/CN=${name}`;
  const args = ['-x509', '-utf8', '-nodes', '-days', '365', '-keyout', '-', '-subj', subject];
  const both = runAmong({}, 'openssl', 'req', ...args, '-newkey', ...KEYS[kind]).toString();
  const [key, certificate] = both.split(/(?=-----BEGIN CERTIFICATE)/);
  const openssl = (...more) => runAmong({ key, certificate }, 'openssl', ...more);
  return {
    certificate,
    key,
    encryptedKey: (password) =>
      openssl('pkcs8', '-topk8', '-in', 'key', '-passout', `pass:${password}`).toString(),
    pkcs12: (password, ...more) =>
      openssl(
        'pkcs12',
        '-export',
        '-in',
        'certificate',
        '-inkey',
        'key',
        '-passout',
        `pass:${password}`,
        ...more,
      ).toString('base64'),
  };
}
