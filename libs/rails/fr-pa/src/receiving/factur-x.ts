import type * as Pdf from '@cantoo/pdf-lib';

/** The most that one of a PDF's compressed streams may unpack to. */
const MAX_STREAM_BYTES = 32 * 2 ** 20;
/** The names that Factur-X and its German twin give the invoice among a PDF's attachments. */
const INVOICE_FILE = /^(factur-x|zugferd-invoice|xrechnung)\.xml$/i;

const DAMAGED = 'The PDF is damaged or encrypted.';

class TooLarge extends Error {}

export const isPdf = (bytes: Buffer): boolean => bytes.subarray(0, 1024).includes('%PDF-');

/** The invoice's XML, or why there is none. No other attachment is unpacked. */
export async function xmlInPdf(bytes: Buffer): Promise<{ xml: Uint8Array } | { unreadable: string }> {
  const pdf = library();
  try {
    const { catalog } = await pdf.PDFDocument.load(bytes, { updateMetadata: false });
    if (!(catalog instanceof pdf.PDFDict)) return { unreadable: DAMAGED };
    const stream = invoiceAmong(catalog, pdf);
    if (!stream) return { unreadable: 'The PDF has no attachment named factur-x.xml.' };
    return { xml: pdf.decodePDFRawStream(stream).decode() };
  } catch (error) {
    return {
      unreadable:
        error instanceof TooLarge
          ? `The XML in the PDF unpacks to more than ${MAX_STREAM_BYTES / 2 ** 20} MB.`
          : DAMAGED,
    };
  }
}

/** PDF/A-3 lists attachments as associated files, and any PDF by name. */
function invoiceAmong(catalog: Pdf.PDFDict, pdf: typeof Pdf): Pdf.PDFRawStream | undefined {
  const at = (start: Pdf.PDFObject | undefined, ...keys: string[]): Pdf.PDFObject | undefined =>
    keys.reduce(
      (node, key) => (node instanceof pdf.PDFDict ? node.lookup(pdf.PDFName.of(key)) : undefined),
      start,
    );
  const isInvoiceName = (name: Pdf.PDFObject | undefined): boolean =>
    (name instanceof pdf.PDFString || name instanceof pdf.PDFHexString) &&
    INVOICE_FILE.test(name.decodeText());

  const invoice = [at(catalog, 'AF'), at(catalog, 'Names', 'EmbeddedFiles', 'Names')]
    .flatMap((list) => (list instanceof pdf.PDFArray ? list.asArray() : []))
    .map((entry) => catalog.context.lookup(entry))
    .find((file) => isInvoiceName(at(file, 'UF') ?? at(file, 'F')));
  const stream = at(invoice, 'EF', 'F');
  return stream instanceof pdf.PDFRawStream ? stream : undefined;
}

let loaded: typeof Pdf | undefined;

/** Loaded on first use, since it is large and few processes ever see a PDF. */
function library(): typeof Pdf {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return (loaded ??= capped(require('@cantoo/pdf-lib') as typeof Pdf));
}

/** The library has no limit of its own, but all its decoders grow their output through one unexported method. */
function capped(pdf: typeof Pdf): typeof Pdf {
  const sample = pdf.decodePDFRawStream(pdf.PDFContext.create().flateStream(''));
  const decoders = Object.getPrototypeOf(Object.getPrototypeOf(sample)) as {
    ensureBuffer: (this: unknown, size: number) => Uint8Array;
  };
  const { ensureBuffer } = decoders;
  decoders.ensureBuffer = function (size) {
    if (size > MAX_STREAM_BYTES) throw new TooLarge();
    return ensureBuffer.call(this, size);
  };
  return pdf;
}
