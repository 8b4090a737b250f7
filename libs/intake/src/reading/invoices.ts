import { Injectable } from '@nestjs/common';
import { type Download, type Page, pageOf, type PageQuery, readPosition } from '#clients';
import { allOf, Database } from '#database';
import { EVENT_COLUMNS, type EventDto } from '#events';
import { Problem, Rails } from '#kernel';
import { wordsOf } from '../storing/words';
import type { InvoiceFilter } from './invoice-filter';
import { INVOICE_COLUMNS, type InvoiceDto, type InvoiceRow, toInvoiceDto } from './invoice.dto';

/** On its way to a verdict, or in care without having been accepted. The first test picks a partial index. */
export const IS_OPEN = `(status <> 'accepted'
  AND (status IN ('queued', 'sending', 'submitted', 'reconciling') OR care_reason IS NOT NULL))`;

/** Reads one client's invoices. Another client's id is not found. */
@Injectable()
export class Invoices {
  constructor(
    private readonly database: Database,
    private readonly rails: Rails,
  ) {}

  async get(clientId: string, id: string): Promise<InvoiceDto> {
    const row = await this.database.row<InvoiceRow>(
      `SELECT ${INVOICE_COLUMNS} FROM invoices WHERE id = $2 AND client_id = $1`,
      [clientId, id],
    );
    if (!row) throw Problem.notFound('invoice');
    return toInvoiceDto(row);
  }

  /** Newest first. */
  async list(clientId: string, filter: InvoiceFilter): Promise<Page<InvoiceDto>> {
    const conditions = Object.entries({
      'client_id = ?': clientId,
      'kind = ?': filter.kind ?? 'invoice',
      'position < ?': readPosition(filter),
      // Only an equality lets the planner read one status in order.
      [filter.status?.length === 1 ? 'status = (?::text[])[1]' : 'status = ANY(?)']: filter.status,
      'type = ANY(?)': filter.type,
      'route = ?': filter.route && this.rails.get(filter.route).route,
      'seller = ANY(?)': filter.seller && this.rails.spellingsOf(filter.seller),
      'number = ?': filter.number,
      'issue_date >= ?': filter.issued_from,
      'issue_date <= ?': filter.issued_to,
      'created_at >= ?': filter.created_from && new Date(filter.created_from),
      'created_at < ?': filter.created_before && new Date(filter.created_before),
      [filter.open ? IS_OPEN : `NOT ${IS_OPEN}`]: filter.open,
      'deadline_at >= ?': filter.deadline_from && new Date(filter.deadline_from),
      'deadline_at < ?': filter.deadline_before && new Date(filter.deadline_before),
      'words @@ ?::tsquery': filter.q && toSearch(filter.q),
    });
    const { where, parameters } = allOf(conditions, filter.limit + 1);

    const rows = await this.database.rows<InvoiceRow>(
      `SELECT ${INVOICE_COLUMNS} FROM invoices ${filter.q ? 'JOIN invoice_words USING (client_id, position)' : ''}
       WHERE ${where} ORDER BY position DESC LIMIT $1`,
      parameters,
    );
    return pageOf(rows, filter, ({ position }) => position, toInvoiceDto);
  }

  /** The first of the named documents that the invoice has. */
  async file(clientId: string, id: string, ...names: string[]): Promise<Download | undefined> {
    const { mode } = await this.get(clientId, id);
    const file = await this.database.row<Omit<Download, 'mode'>>(
      `SELECT media_type AS "mediaType", bytes FROM documents WHERE invoice_id = $1 AND name = ANY($2)
       ORDER BY array_position($2, name) LIMIT 1`,
      [id, names],
    );
    return file && { ...file, mode };
  }

  /** An invoice with the bytes that go to the rail. */
  async written(clientId: string, id: string): Promise<{ invoice: InvoiceDto; xml: Download }> {
    const invoice = await this.get(clientId, id);
    const xml = !invoice.awaits && (await this.file(clientId, id, 'sent'));
    if (xml) return { invoice, xml };
    const detail =
      'The invoice is written only once those in `awaits` have their ids from the rail. Until then there is only its /original.';
    throw new Problem(409, 'not-written', detail, { members: { awaits: invoice.awaits } });
  }

  /** Oldest first. */
  async events(clientId: string, id: string, page: PageQuery): Promise<Page<EventDto>> {
    await this.get(clientId, id);
    const rows = await this.database.rows<EventDto>(
      `SELECT ${EVENT_COLUMNS} FROM events
       WHERE invoice_id = $1 AND id > $2 ORDER BY id LIMIT $3`,
      [id, readPosition(page) ?? 0, page.limit + 1],
    );
    return pageOf(
      rows,
      page,
      (row) => row.id,
      (row) => row,
    );
  }
}

/** Every word must be there. Words hold only letters and digits, so quoting them is safe. */
function toSearch(text: string): string {
  const words = wordsOf(text).map((word) => `'${word}'`);
  return words.length > 0 ? `${words.join(' & ')}:*` : '';
}
