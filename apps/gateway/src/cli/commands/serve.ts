import { type Command, Option } from 'commander';
import { readSettings, type Role, ROLES } from '#settings';
import { startGateway } from '../../gateway';
import { stopRequested } from '../signals';
import { welcome } from '../welcome';

export function define(command: Command): void {
  command
    .addOption(
      new Option('--role <role>', 'serve the API, deliver invoices, or both').choices(ROLES).default('all'),
    )
    .action(async ({ role }: { role: Role }) => {
      const settings = readSettings(process.env);
      const stop = stopRequested();
      const gateway = await startGateway({ settings, role });
      console.error(welcome(gateway, settings, role));
      await stop;
      await gateway.stop();
    });
}
