import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { lockFolder } from '#kernel';

export interface EmbeddedServer {
  /** A private folder that holds the server's Unix socket. */
  readonly socketFolder: string;
  readonly stop: () => Promise<void>;
}

/** The default of 128 MB is all resident in WebAssembly, and only repeats the system's own file cache. */
const SMALL_CACHE = ['-c', 'shared_buffers=16MB'];

export const embeddedFolder = (dataDir: string): string => join(dataDir, 'database');

/** Starts PGlite on a folder that no other process has open: two on one folder lose rows. */
export async function startEmbedded(dataDir: string): Promise<EmbeddedServer> {
  const folder = embeddedFolder(dataDir);
  const unlock = await lockFolder(
    folder,
    `Another Railclerk is using ${dataDir}. Stop it, choose another DATA_DIR, or share PostgreSQL through DATABASE_URL.`,
  );
  if (!existsSync(folder)) await createCluster(folder);

  const [{ PGlite }, { PGLiteSocketServer }] = await Promise.all([
    import('@electric-sql/pglite'),
    import('@electric-sql/pglite-socket'),
  ]);
  const db = await PGlite.create(folder, { startParams: [...PGlite.defaultStartParams, ...SMALL_CACHE] });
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

/**
 * In a process of its own, because it takes 450 MB that an idle process never gives back. The cluster gets
 * its name only when it is whole, so an interrupted first start leaves nothing to trip over.
 */
async function createCluster(folder: string): Promise<void> {
  const draft = `${folder}.draft`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  await promisify(execFile)(process.execPath, [
    // Code that runs once is not worth optimising.
    '--liftoff-only',
    '--eval',
    'require(process.argv[1]).PGlite.create(process.argv[2]).then((db) => db.close())',
    require.resolve('@electric-sql/pglite'),
    draft,
  ]);
  await rename(draft, folder);
}
