import { deflateSync } from 'node:zlib';
import { PDFDocument } from '@cantoo/pdf-lib';
import { xmlInPdf } from './factur-x';

async function pdfWith(files: Record<string, string>) {
  const pdf = await PDFDocument.create();
  for (const [name, content] of Object.entries(files))
    await pdf.attach(Uint8Array.from(Buffer.from(content)), name);
  return Buffer.from(await pdf.save());
}

it('takes the invoice, and no other attachment', async () => {
  const found: any = await xmlInPdf(await pdfWith({ 'earlier.xml': '<old/>', 'Factur-X.xml': '<é/>' }));
  expect(Buffer.from(found.xml).toString()).toBe('<é/>');
});

it('says why there is no XML', async () => {
  expect(await xmlInPdf(await pdfWith({ 'terms.txt': 'x' }))).toEqual({
    unreadable: expect.stringContaining('no attachment'),
  });
  expect(await xmlInPdf(Buffer.from('%PDF-1.7 cut short'))).toEqual({
    unreadable: expect.stringContaining('damaged'),
  });
});

it('stops unpacking at its cap', async () => {
  const packed = deflateSync(Buffer.alloc(65 * 2 ** 20));
  const pdf = Buffer.concat([
    Buffer.from('%PDF-1.7\n1 0 obj <</Type /Catalog /AF [<</F (factur-x.xml) /EF <</F 2 0 R>>>>]>> endobj\n'),
    Buffer.from(`2 0 obj <</Filter /FlateDecode /Length ${packed.length}>> stream\n`),
    packed,
    Buffer.from('\nendstream endobj\ntrailer <</Root 1 0 R>>\n%%EOF'),
  ]);
  expect(await xmlInPdf(pdf)).toEqual({ unreadable: expect.stringContaining('more than 64 MB') });
});

it('counts all of its streams against the cap, and the next PDF afresh', async () => {
  const packed = deflateSync(Buffer.concat([Buffer.from('9 0 1 '), Buffer.alloc(12 * 2 ** 20)]));
  const objects = [2, 3, 4, 5, 6].flatMap((number) => [
    Buffer.from(
      `${number} 0 obj <</Type /ObjStm /N 1 /First 4 /Filter /FlateDecode /Length ${packed.length}>> stream\n`,
    ),
    packed,
    Buffer.from('\nendstream endobj\n'),
  ]);
  const pdf = Buffer.concat([
    Buffer.from('%PDF-1.7\n1 0 obj <</Type /Catalog>> endobj\n'),
    ...objects,
    Buffer.from('trailer <</Root 1 0 R>>\n%%EOF'),
  ]);
  expect(await xmlInPdf(pdf)).toEqual({ unreadable: expect.stringContaining('more than 64 MB') });
  expect(await xmlInPdf(await pdfWith({ 'factur-x.xml': '<a/>' }))).toHaveProperty('xml');
});
