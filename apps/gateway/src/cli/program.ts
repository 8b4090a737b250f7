import { Command, CommanderError } from 'commander';
import { readSettings, SetupError } from '#settings';
import { VERSION } from '../package';
import { CommandError, EXIT } from './command-error';
import { COMMANDS } from './commands';

export async function runCommandLine(argv: readonly string[]): Promise<void> {
  const program = new Command('railclerk')
    .description('An e-invoicing gateway: no invoice is lost, filed twice, or late without warning.')
    .version(VERSION)
    .helpCommand(false)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride()
    .hook('preSubcommand', async (_, command) => (await COMMANDS[command.name()]?.load())?.define(command));
  for (const [name, { summary }] of Object.entries(COMMANDS)) program.command(name).description(summary);

  try {
    await program.parseAsync(argv);
  } catch (error) {
    process.exitCode = report(error);
  }
}

/** Prints an expected failure and gives its exit code. Anything else is a bug, and keeps its stack. */
function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  if (isAboutDataDir(error)) return report(new SetupError(`DATA_DIR cannot be used: ${error.message}`));
  if (!(error instanceof CommandError || error instanceof SetupError)) throw error;
  console.error(error.message);
  return error instanceof CommandError ? error.exitCode : EXIT.usage;
}

function isAboutDataDir(error: unknown): error is NodeJS.ErrnoException {
  const { path } = Object(error) as { path?: unknown };
  return typeof path === 'string' && path.startsWith(readSettings(process.env).DATA_DIR);
}
