import { Editable } from './editable';

const LINE = /:(InvoiceLine|CreditNoteLine|IncludedSupplyChainTradeLineItem)$/;

/** The invoice with its lines repeated up to this number, each copy under line ids of its own. */
export function withLines(xml, count) {
  const document = Editable.parse(xml);
  const lines = document.descendants.filter(({ name }) => LINE.test(name));
  const copies = Array.from({ length: count }, (_, at) => {
    const copy = Math.floor(at / lines.length);
    return String(lines[at % lines.length])
      .replace(/^(.*?<cbc:ID>)/s, `$1${copy}-`)
      .replace(/<ram:(Parent)?LineID>/g, `$&${copy}-`);
  });
  lines.slice(1).forEach((line) => line.replaceWith());
  lines[0].replaceWith(new Editable('LINES'));
  return document.toString().replace('<LINES></LINES>', () => copies.join('\n'));
}
