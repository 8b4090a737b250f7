import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const SAMPLE = readFileSync(join(__dirname, '../../../../examples/invoices/pl-ksef.xml'), 'utf8');

/** Replaces the text of the first element with this name. */
export const withField = (name, value, xml = SAMPLE) =>
  xml.replace(new RegExp(`<${name}>[^<]*`), `<${name}>${value}`);
