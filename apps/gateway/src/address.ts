import { isIPv6 } from 'node:net';
import { type SettingValues, SetupError } from '#settings';

const LOOPBACK_OF: Readonly<Record<string, string>> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

/** Where a program on this machine reaches a server that listens on `host`. */
export function urlOf(host: string, port: number): string {
  const reachable = LOOPBACK_OF[host] ?? host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}

/** Turns a failure to listen into a message that names the settings to change. */
export function explainListenError({ HOST, PORT }: SettingValues): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    if (error.syscall !== 'listen' && error.syscall !== 'getaddrinfo') throw error;
    throw new SetupError(
      error.code === 'EADDRINUSE'
        ? `PORT ${PORT} is already in use on ${HOST}. Stop what uses it, or choose another PORT.`
        : `HOST ${HOST} and PORT ${PORT} cannot be listened on (${error.code}).`,
    );
  };
}
