import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** The publishers' schemas, rules and samples. They are not ours to ship, so they live outside the tree. */
export const REFERENCE = resolve(__dirname, '../..', process.env.RULES_FROM ?? '../shared/reference');
export const hasReference = existsSync(REFERENCE);

export const referencePath = (...parts) => join(REFERENCE, ...parts);
export const readReference = (...parts) => readFileSync(referencePath(...parts));

/** `describe` for suites that read official files. Its body does not run without them. */
export function describeWithReference(name, body) {
  if (hasReference) return describe(name, body);
  process.stderr.write(`Skipped "${name}": no official files at ${REFERENCE}\n`);
  it.skip(name, body);
}
