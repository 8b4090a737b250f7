import { randomUUID } from 'node:crypto';
import {
  bearerOf,
  type Endpoint,
  formOf,
  jsonReply,
  Refusal,
  type SimulatedReply,
  type SimulatedRequest,
  type Simulator,
  type SimulatorHost,
} from '#rail-sdk';
import { arrivalOf } from './arrival';
import { quirkOf } from './participants';

const TRANSIT_MS = 300;
const ROUTING = ['sender_peppol_scheme', 'sender_peppol_id', 'receiver_peppol_scheme', 'receiver_peppol_id'];

interface Document {
  readonly shown: {
    readonly id: string;
    readonly created_at: string;
    readonly document_type: 'INVOICE' | 'CREDIT_NOTE';
    readonly invoice_id: string;
    readonly vendor_name: string | null;
    readonly invoice_total: string;
  };
  readonly seller: string;
  readonly blob: string;
  readonly sent?: { readonly at: number; readonly failure?: string };
}

const refusal = (status: number, detail: string): Refusal => new Refusal(jsonReply(status, { detail }));

/** e-invoice.be, from its OpenAPI description. It is one account, and knows no duplicates: each draft is sent. */
export function hostedProvider(host: SimulatorHost): Required<Pick<Simulator, 'endpoints' | 'sellerOf'>> {
  const documents = host.table<Document>('hosted-documents');

  const stateOf = ({ sent }: Document): string =>
    !sent
      ? 'DRAFT'
      : host.now().getTime() < sent.at + TRANSIT_MS
        ? 'TRANSIT'
        : sent.failure
          ? 'FAILED'
          : 'SENT';
  const view = (document: Document): object => ({
    ...document.shown,
    direction: 'OUTBOUND',
    state: stateOf(document),
  });

  function find({ params }: SimulatedRequest): Document {
    const document = documents.get(params.id ?? '');
    if (!document) throw refusal(404, 'Document not found');
    return document;
  }

  async function upload(request: SimulatedRequest): Promise<SimulatedReply> {
    const file = (await formOf(request))?.get('file');
    if (!file) throw refusal(422, 'The field "file" is required');
    const invoice = arrivalOf(file);
    if (!invoice?.root.valueAt('CustomizationID')?.endsWith('poacc:billing:3.0'))
      throw refusal(415, 'Not a BIS Billing 3.0 UBL document');
    const shown: Document['shown'] = {
      id: `doc-${randomUUID()}`,
      created_at: host.now().toISOString(),
      document_type: invoice.root.name === 'CreditNote' ? 'CREDIT_NOTE' : 'INVOICE',
      invoice_id: invoice.number,
      vendor_name: invoice.summary.seller.name,
      invoice_total: invoice.summary.total,
    };
    const document = { shown, seller: invoice.seller, blob: host.blobs.put(file) };
    documents.set(shown.id, document);
    return jsonReply(201, view(document));
  }

  function send(request: SimulatedRequest): SimulatedReply {
    const document = find(request);
    const [, , scheme, id] = ROUTING.map((name) => request.query.get(name));
    if (!ROUTING.every((name) => request.query.get(name))) throw refusal(400, 'Missing Peppol ids');
    const arrival = {
      seller: document.seller,
      number: document.shown.invoice_id,
      bytes: host.blobs.get(document.blob),
    };
    if (document.sent) {
      host.ledger.record({ ...arrival, filed: false });
      throw refusal(405, 'Document is not in DRAFT state');
    }
    const fault = host.faults.take('reject', arrival);
    const quirk = quirkOf(`${scheme}:${id}`);
    const refused = fault !== undefined || quirk === 'refusing' || quirk === 'not-serviced';
    host.ledger.record({ ...arrival, filed: !refused });
    if (typeof fault?.code === 'number') throw refusal(fault.code, 'The document cannot be sent');
    const sent = {
      ...document,
      sent: { at: host.now().getTime(), failure: refused ? 'The receiver refused the document' : undefined },
    };
    documents.set(document.shown.id, sent);
    return jsonReply(200, view(sent));
  }

  function timeline(request: SimulatedRequest): SimulatedReply {
    const { shown, sent } = find(request);
    const events: object[] = [{ event_type: 'document_created', timestamp: shown.created_at }];
    if (sent) {
      const ending = sent.failure
        ? { event_type: 'send_failed', details: { error: sent.failure } }
        : { event_type: 'send_success' };
      events.push({ ...ending, timestamp: new Date(sent.at + TRANSIT_MS).toISOString() });
    }
    return jsonReply(200, { document_id: shown.id, events });
  }

  function drafts({ query }: SimulatedRequest): SimulatedReply {
    const found = [...documents.values()].filter(
      ({ sent, shown }) => !sent && shown.invoice_id.includes(query.get('search') ?? ''),
    );
    const size = Number(query.get('page_size') ?? 20);
    const pages = Math.ceil(found.length / size);
    const items = found.reverse().slice(0, size).map(view);
    return jsonReply(200, {
      items,
      total: found.length,
      page: 1,
      page_size: size,
      pages,
      has_next_page: pages > 1,
    });
  }

  const endpoints: Endpoint[] = [
    {
      operation: 'account',
      method: 'GET',
      path: '/api/me/',
      handle: () => jsonReply(200, { name: 'Sandbox' }),
    },
    { operation: 'upload', method: 'POST', path: '/api/documents/ubl', handle: upload },
    { operation: 'send', method: 'POST', path: '/api/documents/{id}/send', handle: send },
    {
      operation: 'document',
      method: 'GET',
      path: '/api/documents/{id}',
      handle: (request) => jsonReply(200, view(find(request))),
    },
    { operation: 'timeline', method: 'GET', path: '/api/documents/{id}/timeline', handle: timeline },
    { operation: 'drafts', method: 'GET', path: '/api/drafts/', handle: drafts },
  ];
  const sellerOf = ({ params }: SimulatedRequest): string | undefined =>
    documents.get(params.id ?? '')?.seller;
  const behindKey = (endpoint: Endpoint): Endpoint => ({
    ...endpoint,
    handle(request) {
      const refused =
        !bearerOf(request) || host.faults.take('refuse_credentials', { seller: sellerOf(request) });
      if (refused) throw refusal(401, 'Invalid authentication credentials');
      return endpoint.handle(request);
    },
  });
  return { endpoints: endpoints.map(behindKey), sellerOf };
}
