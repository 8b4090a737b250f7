import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { SetupError } from '#kernel';

export interface EmbeddedServer {
  /** A private folder that holds the server's Unix socket. */
  readonly socketFolder: string;
  readonly stop: () => Promise<void>;
}

/** Long enough to outlast a busy event loop, short enough to wait out after a crash. */
const LOCK_STALE_MS = 10_000;

/** Starts PGlite on a folder that no other process has open: two on one folder lose rows. */
export async function startEmbedded(dataDir: string): Promise<EmbeddedServer> {
  const folder = join(dataDir, 'database');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const retries = { retries: LOCK_STALE_MS / 500 + 4, factor: 1, minTimeout: 500 };
  const unlock = await lock(folder, { stale: LOCK_STALE_MS, update: 1000, retries }).catch(() => {
    throw new SetupError(
      `Another Railclerk is using ${dataDir}. Stop it, choose another DATA_DIR, or share PostgreSQL through DATABASE_URL.`,
    );
  });

  const [{ PGlite }, { PGLiteSocketServer }] = await Promise.all([
    import('@electric-sql/pglite'),
    import('@electric-sql/pglite-socket'),
  ]);
  const db = await PGlite.create(folder);
  // Not inside DATA_DIR: a socket's path is limited to about 100 bytes.
  const socketFolder = await mkdtemp(join(tmpdir(), 'railclerk-'));
  const server = new PGLiteSocketServer({ db, path: join(socketFolder, '.s.PGSQL.5432'), maxConnections: 2 });
  await server.start();

  const stop = async (): Promise<void> => {
    await server.stop();
    await db.close();
    await rm(socketFolder, { recursive: true, force: true });
    await unlock();
  };
  return { socketFolder, stop };
}
