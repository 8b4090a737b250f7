export interface Answer {
  readonly status: number;
  readonly headers: Headers;
  /** Parsed when it is JSON, and text otherwise. */
  readonly body: any;
  readonly bytes: Buffer;
}

type HeaderMap = Record<string, string>;

const AMPLE = { second: 1_000_000, minute: 1_000_000 };
/** On a frozen clock, a real budget would never refill. */
export const AMPLE_BUDGETS = { submit: AMPLE, read: AMPLE, admin: AMPLE, operator: AMPLE };

/** Calls a gateway with one key. Text and bytes are sent as XML, and anything else as JSON. */
export class Api {
  constructor(
    readonly url: string,
    readonly key?: string,
    readonly clientId?: string,
  ) {}

  get = (path: string, headers?: HeaderMap) => this.call('GET', path, undefined, headers);
  post = (path: string, body?: unknown, headers?: HeaderMap) => this.call('POST', path, body, headers);
  patch = (path: string, body?: unknown, headers?: HeaderMap) => this.call('PATCH', path, body, headers);
  delete = (path: string, headers?: HeaderMap) => this.call('DELETE', path, undefined, headers);

  /** The same client, at another gateway. */
  at(url: string) {
    return new Api(url, this.key, this.clientId);
  }

  /** A new client, made with this operator's key. `budgets: {}` gives it the real ones. */
  async createClient({ name = 'test client', mode = 'sandbox', budgets = AMPLE_BUDGETS as object } = {}) {
    const { status, body } = await this.post('/clients', { name, mode, budgets });
    if (status !== 201) throw new Error(`POST /clients answered ${status}: ${body.detail}`);
    return new Api(this.url, body.api_key, body.id);
  }

  async call(method: string, path: string, body?: unknown, headers: HeaderMap = {}): Promise<Answer> {
    const raw = typeof body === 'string' || ArrayBuffer.isView(body);
    const sent = new Headers();
    if (this.key) sent.set('authorization', `Bearer ${this.key}`);
    if (body !== undefined) sent.set('content-type', raw ? 'application/xml' : 'application/json');
    for (const [name, value] of Object.entries(headers)) sent.set(name, value);
    const response = await fetch(this.url + path, {
      method,
      headers: sent,
      body: raw ? (body as any) : JSON.stringify(body),
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const isJson = bytes.length > 0 && /[/+]json/.test(response.headers.get('content-type') ?? '');
    return {
      status: response.status,
      headers: response.headers,
      bytes,
      body: isJson ? JSON.parse(bytes.toString()) : bytes.toString(),
    };
  }
}
