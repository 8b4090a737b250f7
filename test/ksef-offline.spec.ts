import { describeWith, makeSeal } from '#test/certificates';
import type { TestGateway } from '#test/gateway';
import { pagesOf, scan, scanPage } from '#test/pdf';
import { type Seller, withKsef } from '../libs/rails/pl-ksef/test/seller';

let seller: Seller;
let gateway: TestGateway;
withKsef((...given) => ([seller, gateway] = given));

const get = ({ id }, part = '') => seller.api.get(`/invoices/${id}${part}`);

describeWith(['openssl', 'pdftotext'], 'QR codes and PDFs', () => {
  it('has both codes from intake, and code I alone under the KSeF number', async () => {
    const { certificate, key } = makeSeal('rsa');
    gateway.time.advance(Math.max(0, Date.now() - gateway.time.now().getTime()));
    expect(
      (await seller.register({ offline_certificate: certificate, offline_private_key: key })).status,
    ).toBe(201);
    await seller.fault({ kind: 'outage', operation: 'send', count: undefined });
    const invoice = await seller.submit(seller.invoice(), '&offline=true');

    const { mode, codes, missing } = (await get(invoice, '/qr')).body;
    expect([mode, codes.map(({ label }) => label), missing]).toEqual([
      'sandbox',
      ['OFFLINE', 'CERTYFIKAT'],
      [],
    ]);
    expect(codes[0].url).toContain(Buffer.from(invoice.sha256, 'hex').toString('base64url'));
    for (const { url, image } of codes) {
      expect(scan(Buffer.from(image.replace('data:image/png;base64,', ''), 'base64'))).toBe(url);
    }
    const pdf = await get(invoice, '/pdf');
    expect(pagesOf(pdf.bytes)[0]).toMatch(/SANDBOX[^]+OFFLINE CERTYFIKAT/);
    expect(scanPage(pdf.bytes, 30, 165)).toBe(codes[0].url);
    expect(scanPage(pdf.bytes, 160, 295)).toMatch(/^https:\/\/qr\.sandbox\.invalid\/certificate\/Nip\//);

    await gateway.sandbox.clearFaults();
    const { rail_id } = await seller.until('accepted', invoice);
    expect((await get(invoice, '/qr')).body.codes).toEqual([{ ...codes[0], label: rail_id }]);
    expect(pagesOf((await get(invoice, '/pdf')).bytes)[0]).toContain(rail_id);
  });

  it('says that code II is missing, and that a rejected invoice is not filed', async () => {
    await seller.fault({ kind: 'reject' });
    const invoice = await seller.deliver('rejected');
    expect((await get(invoice, '/qr')).body).toMatchObject({
      codes: [{ kind: 'invoice' }],
      missing: [{ kind: 'certificate', reason: expect.stringContaining('offline_certificate') }],
    });
    expect(pagesOf((await get(invoice, '/pdf')).bytes)[0]).toMatch(/was rejected[^]+CERTYFIKAT is missing/);

    const stranger = await gateway.createClient();
    for (const part of ['qr', 'pdf'])
      expect((await stranger.get(`/invoices/${invoice.id}/${part}`)).status).toBe(404);
  });
});
