const NUMBER = /^-?\d+(\.\d+)?$/;

/**
 * Where a formula could begin: at the start of the text, and after anything that a spreadsheet set to another
 * separator would take for the end of a cell.
 */
const FORMULA_START = /(?<=^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;

function toCell(value: string | null): string {
  if (value === null || NUMBER.test(value)) return value ?? '';
  return `"${value.replace(FORMULA_START, "'").replaceAll('"', '""')}"`;
}

/** RFC 4180, with the byte order mark that Excel needs to read UTF-8. No cell can become a formula. */
export function toCsv(rows: readonly (readonly (string | null)[])[]): string {
  return `\uFEFF${rows.map((row) => `${row.map(toCell).join(',')}\r\n`).join('')}`;
}
