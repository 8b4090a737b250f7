import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { SettingValues } from '#settings';

/** A generated key, kept in `DATA_DIR` where only its owner can read it. */
export class KeyFile {
  constructor(readonly path: string) {}

  read(): string | undefined {
    return existsSync(this.path) ? readFileSync(this.path, 'utf8').trim() || undefined : undefined;
  }

  /** Never overwrites a key: another database may depend on it. */
  readOrCreate(generate: () => string): string {
    const existing = this.read();
    if (existing) return existing;
    const key = generate();
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    writeFileSync(this.path, `${key}\n`, { mode: 0o600, flush: true });
    return key;
  }
}

export const apiKeyFile = ({ DATA_DIR }: SettingValues): KeyFile => new KeyFile(join(DATA_DIR, 'api.key'));
export const masterKeyFile = ({ DATA_DIR }: SettingValues): KeyFile =>
  new KeyFile(join(DATA_DIR, 'master.key'));
