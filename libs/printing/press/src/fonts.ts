import { type Font, openSync } from 'fontkit';

/** Inter, under the SIL Open Font License. It has Latin, Greek and Cyrillic letters. */
const FILES = {
  regular: '@expo-google-fonts/inter/400Regular/Inter_400Regular.ttf',
  bold: '@expo-google-fonts/inter/600SemiBold/Inter_600SemiBold.ttf',
};

export type FontName = keyof typeof FILES;

const AMOUNT = /^-?[\d\u00a0]+\.\d+$/;

/** Fonts are opened for each document, because a used one forgets which letters some glyphs stand for. */
export function registerFonts(pdf: PDFKit.PDFDocument): void {
  for (const [name, file] of Object.entries(FILES)) {
    const font = openSync(require.resolve(file)) as Font;
    const layout = font.layout.bind(font);
    // Left to itself, Inter would print "3x4" as "3×4" and "->" as an arrow.
    font.layout = (text) => layout(text, { calt: false, tnum: AMOUNT.test(text) });
    // PDFKit takes an opened font, which its type declarations do not know.
    pdf.registerFont(name, font as unknown as Buffer);
  }
}
