import { z } from 'zod';

export const instant = z.string().transform(Date.parse).pipe(z.number());

/** The same code means different things for a login, a session and an invoice. */
const status = z.object({
  code: z.number(),
  description: z.string().nullish(),
  details: z.array(z.string()).nullish(),
  /** A duplicate names its original here. */
  extensions: z
    .object({
      originalKsefNumber: z.string().nullish(),
      originalSessionReferenceNumber: z.string().nullish(),
    })
    .nullish(),
});
export type Status = z.infer<typeof status>;

export const withStatus = z.object({ status });
export const withReference = z.object({ referenceNumber: z.string() });

export const sessionInvoice = withReference.extend({
  invoiceHash: z.string(),
  invoicingDate: instant,
  ksefNumber: z.string().nullish(),
  upoDownloadUrl: z.string().nullish(),
  status,
});
export type SessionInvoice = z.infer<typeof sessionInvoice>;

export const invoicePage = z.object({
  continuationToken: z.string().nullish(),
  invoices: z.array(sessionInvoice),
});
export type InvoicePage = z.infer<typeof invoicePage>;
