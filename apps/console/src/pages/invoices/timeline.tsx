import { keepPreviousData, useQuery } from '@tanstack/preact-query';
import type { VNode } from 'preact';
import { api, dataOf, everyItem } from '../../api/client';
import type { Invoice, Schemas } from '../../api/types';
import { inWords } from '../../lib/format';
import { formatInstant } from '../../lib/time';
import { STATUSES, type Term } from '../../lib/vocabulary';
import { Card } from '../../ui/layout';
import { Loaded } from '../../ui/states';

/** The members of an event's data that say why it happened. */
interface Reasons {
  readonly error?: Schemas['Trouble'] | null;
  readonly action?: { readonly name: string; readonly note?: string };
  readonly reason?: Schemas['Trouble'] | string | null;
  readonly kind?: string;
}

function termOf({ type, data }: Schemas['EventDto']): Term {
  const [subject, name = type] = type.split('.');
  if (subject === 'alert')
    return { label: `Alert: ${inWords((data as Reasons).kind ?? name).toLowerCase()}`, tone: 'warning' };
  return (STATUSES as Partial<Record<string, Term>>)[name] ?? { label: inWords(name), tone: 'neutral' };
}

function whyOf({ type, data }: Schemas['EventDto']): string | undefined {
  const { error, action, reason } = data as Reasons;
  if (action) return `${inWords(action.name)} by a person. ${action.note ?? ''}`;
  if (reason) return typeof reason === 'string' ? reason : reason.message;
  // These only repeat the error of the event before them.
  return /sending|needs_care|raised/.test(type) ? undefined : error?.message;
}

export function Timeline({ id, updated_at, status }: Invoice): VNode {
  const query = useQuery({
    queryKey: ['events', id, updated_at, status],
    queryFn: () =>
      everyItem((paging) =>
        dataOf(api.GET('/invoices/{id}/events', { params: { path: { id }, query: paging } })),
      ),
    placeholderData: keepPreviousData,
  });
  return (
    <Card title="Timeline">
      <Loaded query={query}>
        {(events) =>
          events.length === 0 ? (
            <p class="card-note">Its events are no longer kept. The evidence still lists every attempt.</p>
          ) : (
            <ol class="timeline">
              {events.map((event) => (
                <li key={event.id} class={termOf(event).tone}>
                  <div class="row spread">
                    <strong>{termOf(event).label}</strong>
                    <time class="sub" dateTime={event.created_at}>
                      {formatInstant(event.created_at, 'second')}
                    </time>
                  </div>
                  <span class="sub">{whyOf(event)}</span>
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
    </Card>
  );
}
