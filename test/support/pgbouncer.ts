import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { freePort, unprivilegedUser } from './postgres-cluster';
import { eventually } from './processes';

export const PGBOUNCER = [...process.env.PATH!.split(delimiter), '/usr/sbin']
  .map((folder) => join(folder, 'pgbouncer'))
  .find((file) => existsSync(file));

/**
 * PgBouncer in transaction mode, at its least forgiving: it takes its few connections in turn, and wipes
 * each after every transaction, so that whatever relied on a session fails at once.
 */
export async function startPgBouncer(databaseUrl: string) {
  const { hostname, port, username, password } = new URL(databaseUrl);
  const folder = mkdtempSync(join(tmpdir(), 'railclerk-pgbouncer-'));
  const user = unprivilegedUser();
  if (user) chownSync(folder, user.uid, user.gid);
  const ownPort = await freePort();
  const login = `user=${username}${password && ` password=${decodeURIComponent(password)}`}`;
  const config = join(folder, 'pgbouncer.ini');
  const lines = [
    '[databases]',
    `* = host=${hostname} port=${port || 5432} ${login}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${ownPort}`,
    'unix_socket_dir =',
    'auth_type = any',
    'pool_mode = transaction',
    'default_pool_size = 3',
    'server_round_robin = 1',
    'server_reset_query = DISCARD ALL',
    'server_reset_query_always = 1',
  ];
  writeFileSync(config, lines.join('\n'));

  const child = spawn(PGBOUNCER!, [config], { ...user, cwd: folder });
  const exited = once(child, 'close');
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  await eventually(() => {
    if (child.exitCode !== null) throw new Error(`PgBouncer ended: ${log}`);
    return log.includes('process up');
  });
  return {
    url: Object.assign(new URL(databaseUrl), { host: `127.0.0.1:${ownPort}` }).href,
    async stop() {
      child.kill('SIGKILL');
      await exited;
      rmSync(folder, { recursive: true });
    },
  };
}
