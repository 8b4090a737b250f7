import { api, dataOf } from '../../api/client';
import type { Invoice, Schemas } from '../../api/types';

/** A file as it was when it was dropped, so that what is sent is what was checked. */
export interface Draft {
  readonly id: number;
  readonly name: string;
  readonly bytes: ArrayBuffer;
  readonly text: string;
}

export interface Choices {
  /** Left out, the file or else the gateway decides. */
  readonly route?: string;
  readonly options: Readonly<Record<string, string>>;
}

const MAX_BYTES = 5_000_000;
let drafts = 0;

export async function readDraft(file: File): Promise<Draft> {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is larger than the 5 MB that the gateway takes.`);
  const bytes = await file.arrayBuffer();
  return { id: ++drafts, name: file.name, bytes, text: new TextDecoder().decode(bytes) };
}

const isJson = ({ name, text }: Draft): boolean => /\.json$/i.test(name) || text.trimStart().startsWith('{');

/** Takes a whole request body or a bare invoice, as the command line does. */
function asJson({ bytes }: Draft, { route, options }: Choices): { body: Schemas['SubmissionDto'] } {
  try {
    const value: unknown = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
    const body = ('invoice' in Object(value) ? value : { invoice: value }) as Schemas['SubmissionDto'];
    return { body: { ...body, route: route ?? body.route, options: { ...body.options, ...options } } };
  } catch (error) {
    throw new Error(`The file is not JSON in UTF-8: ${(error as Error).message}`, { cause: error });
  }
}

/** XML travels as its bytes, whatever their encoding. */
const asXml = ({ bytes }: Draft, { route, options }: Choices) => ({
  params: { query: { ...options, route } },
  headers: { 'Content-Type': 'application/xml' },
  bodySerializer: () => bytes,
});

export function validate(draft: Draft, choices: Choices): Promise<Schemas['ReportDto']> {
  return dataOf(
    api.POST('/validate', isJson(draft) ? asJson(draft, choices) : { ...asXml(draft, choices), body: {} }),
  );
}

/** `isNew` is false when the gateway already had this content. */
export async function submit(draft: Draft, choices: Choices): Promise<{ invoice: Invoice; isNew: boolean }> {
  const call = isJson(draft)
    ? api.POST('/invoices', asJson(draft, choices))
    : api.POST('/invoices/xml', { ...asXml(draft, choices), body: draft.text });
  return { invoice: await dataOf<Invoice>(call), isNew: (await call).response.status === 202 };
}
