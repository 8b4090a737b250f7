// `npm run bench -- [names] [--scale 0.1]`: runs the default export of each bench/NAME.ts.
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism, cpus } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { Bench } from './bench';
import { isMissed, tableOf } from './figures';

const FOLDER = join(__dirname, '..');

async function main() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { scale: { type: 'string', default: '1' } },
  });
  const scale = Number(values.scale);
  const known = readdirSync(FOLDER).flatMap((file) => (file.endsWith('.ts') ? [basename(file, '.ts')] : []));
  if (!(scale > 0) || positionals.some((name) => !known.includes(name))) {
    console.error(`Usage: npm run bench -- [${known.join('] [')}] [--scale 0.1]`);
    process.exit(2);
  }

  console.log(
    `Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}, scale ${scale}`,
  );
  for (const name of positionals.length > 0 ? positionals : known) {
    if (!(await run(name, scale))) process.exitCode = 1;
  }
}

/** Whether the benchmark ran to its end and met every target. */
async function run(name: string, scale: number) {
  console.log(`\n## ${name}\n`);
  const bench = new Bench(scale);
  const interrupt = () => void bench.end().finally(() => process.exit(130));
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  try {
    await createRequire(__filename)(join(FOLDER, `${name}.ts`)).default(bench);
    return !bench.figures.some(isMissed);
  } catch (error) {
    console.error(error);
    return false;
  } finally {
    console.log(tableOf(bench.figures));
    await bench.end();
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

void main();
