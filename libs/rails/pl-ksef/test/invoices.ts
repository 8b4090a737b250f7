import { fa3 } from '#test/invoices';

export const SAMPLE = fa3('FV/2026/03/001');

/** Replaces the text of the first element with this name. */
export const withField = (name, value, xml = SAMPLE) =>
  xml.replace(new RegExp(`<${name}>[^<]*`), `<${name}>${value}`);
