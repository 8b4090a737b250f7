import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';

const manifest = require.resolve('railclerk/package.json');

/** The folder that holds package.json, in a checkout and in an installed package alike. */
export const PACKAGE_ROOT = dirname(manifest);
export const { version: VERSION } = JSON.parse(readFileSync(manifest, 'utf8')) as { version: string };
