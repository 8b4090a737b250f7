import { join } from 'node:path';
import type { Command } from 'commander';
import { loadRails } from '#rails';
import { readSettings } from '#settings';
import { startSandbox } from '../../../../sandbox/src';
import { explainListenError } from '../../address';
import { stopRequested } from '../signals';

export function define(command: Command): void {
  command.action(async () => {
    const settings = readSettings(process.env);
    const stop = stopRequested();
    const sandbox = await startSandbox({
      rails: loadRails(settings.RAILCLERK_PLUGINS),
      host: settings.HOST,
      port: settings.PORT,
      dataDir: join(settings.DATA_DIR, 'sandbox'),
    }).catch(explainListenError(settings));
    console.error(`The sandbox is listening on ${sandbox.url}`);
    await stop;
    await sandbox.close();
  });
}
