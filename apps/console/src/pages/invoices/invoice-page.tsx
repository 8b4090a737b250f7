import { useQuery } from '@tanstack/preact-query';
import { RotateCw } from 'lucide-preact';
import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import { api, byId, dataOf } from '../../api/client';
import { REFRESH, useRoute } from '../../api/queries';
import type { Invoice } from '../../api/types';
import { counted, formatMoney, inWords } from '../../lib/format';
import { formatDay } from '../../lib/time';
import { CARE_REASONS, TYPES, VERDICTS } from '../../lib/vocabulary';
import { Badge, Notice } from '../../ui/badge';
import { ActionButton, DialogButton, DownloadButton } from '../../ui/buttons';
import { Findings, Trouble } from '../../ui/findings';
import { Card, Facts, Page, TwoLines } from '../../ui/layout';
import { FormDialog } from '../../ui/overlays';
import { Loaded } from '../../ui/states';
import { Relative } from '../../ui/time';
import { CareActions } from '../care/care-actions';
import { EvidenceDialog } from '../care/evidence';
import { DeadlineCard } from './deadline-card';
import { isMoving, isOpen, StatusBadges } from './standing';
import { Timeline } from './timeline';

export function InvoicePage({ id }: { id: string }): VNode {
  const query = useQuery({
    queryKey: ['invoice', id],
    queryFn: () => dataOf(api.GET('/invoices/{id}', byId(id))),
    refetchInterval: ({ state }) => (state.data && isMoving(state.data) ? REFRESH.moving : REFRESH.list),
  });
  const shown = query.data;
  return (
    <Page
      title={shown?.number ?? 'Invoice'}
      back={{ href: '/invoices', label: 'Invoices' }}
      badge={shown && <StatusBadges {...shown} />}
      actions={shown && <Downloads {...shown} />}
    >
      <Loaded query={query}>
        {(invoice) => (
          <>
            <Standing {...invoice} />
            <div class="columns detail">
              <div class="stack">
                <Summary {...invoice} />
                <Validation {...invoice} />
              </div>
              <div class="stack">
                <DeadlineCard {...invoice} running={isOpen(invoice)} />
                <Timeline {...invoice} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Downloads({ id, number, proof, sha256 }: Invoice): VNode {
  const asFile = { ...byId(id), parseAs: 'blob' } as const;
  return (
    <>
      <DialogButton label="Evidence" opens={<EvidenceDialog id={id} />} />
      <DownloadButton
        label="Original"
        name={`${number}-original`}
        fetches={() => api.GET('/invoices/{id}/original', asFile)}
      />
      {sha256 && (
        <DownloadButton label="XML" name={number} fetches={() => api.GET('/invoices/{id}/xml', asFile)} />
      )}
      {proof && (
        <DownloadButton
          label="Receipt"
          name={`${number}-receipt`}
          fetches={() => api.GET('/invoices/{id}/receipt', asFile)}
        />
      )}
    </>
  );
}

/** What holds the invoice up, beside what can be done about it. */
function Standing(invoice: Invoice): VNode | null {
  const { id, number, status, care_reason, error, failures, next_attempt_at, replaced_by } = invoice;
  const cancel = (status === 'queued' || status === 'dead_letter') && (
    <DialogButton label="Cancel" needs="submit" opens={<CancelDialog {...invoice} />} />
  );
  if (care_reason) {
    const { tone, meaning } = CARE_REASONS[care_reason];
    const actions = <CareActions filter={{ reason: care_reason }} invoices={[{ invoice_id: id, number }]} />;
    return (
      <Notice
        tone={tone}
        title={meaning}
        actions={
          <>
            {cancel}
            {actions}
          </>
        }
      >
        <Trouble error={error} />
      </Notice>
    );
  }
  if (replaced_by) {
    return (
      <Notice tone="neutral">
        <Link href={`/invoices/${replaced_by}`}>Another invoice</Link> has taken over this number.
      </Notice>
    );
  }
  if (status === 'accepted' || status === 'cancelled') return null;

  const retry = async (): Promise<string> => {
    await api.POST('/invoices/{id}/retry', { ...byId(id), body: {} });
    return 'It is being tried now.';
  };
  const canRetry = status !== 'rejected' && status !== 'sending';
  return (
    <Notice
      tone={error ? 'warning' : 'info'}
      title={isMoving(invoice) ? 'It is on its way.' : 'It is not filed, and was dismissed from care.'}
      actions={
        <>
          {cancel}
          {canRetry && <ActionButton label="Try now" icon={RotateCw} needs="admin" does={retry} />}
        </>
      }
    >
      <Trouble error={error} />
      {failures > 0 && `${counted(failures, 'failure')} so far. `}
      {next_attempt_at && (
        <>
          Next step due <Relative at={next_attempt_at} />.
        </>
      )}
    </Notice>
  );
}

function CancelDialog({ id, number }: Invoice): VNode {
  const cancel = async (): Promise<string> => {
    await api.POST('/invoices/{id}/cancel', byId(id));
    return `${number} is cancelled.`;
  };
  return (
    <FormDialog title={`Cancel ${number}?`} confirm="Cancel the invoice" destructive onSubmit={cancel}>
      <p>
        It will never be sent, and its number becomes free. If the law requires it to be filed, you must do so
        another way.
      </p>
    </FormDialog>
  );
}

function Summary(invoice: Invoice): VNode {
  const { rail_id, proof, sha256, supply_date, about_id } = invoice;
  const route = useRoute(invoice.route);
  return (
    <Card title={about_id ? inWords(invoice.kind) : TYPES[invoice.type].label}>
      <Facts
        of={{
          Seller: <TwoLines main={invoice.seller_name} sub={invoice.seller} />,
          Buyer: <TwoLines main={invoice.buyer_name} sub={invoice.buyer} />,
          Total: <strong>{formatMoney(invoice.total, invoice.currency)}</strong>,
          Issued: (
            <TwoLines
              main={formatDay(invoice.issue_date)}
              sub={supply_date && `Supplied ${formatDay(supply_date)}`}
            />
          ),
          About: about_id && <Link href={`/invoices/${about_id}`}>The invoice that it concerns</Link>,
          Route: <TwoLines main={route?.name ?? invoice.route} sub={invoice.route_reason} />,
          "The rail's id": rail_id && (
            <TwoLines
              main={<code>{rail_id}</code>}
              sub={proof && `Vouched for by the ${inWords(proof).toLowerCase()}`}
            />
          ),
          'Id in the gateway': <code>{invoice.id}</code>,
          'SHA-256 of the XML': sha256 && <code>{sha256}</code>,
        }}
      />
    </Card>
  );
}

function Validation({ verdict, packs, error }: Invoice): VNode {
  const findings = error?.findings ?? [];
  return (
    <Card title="Findings" aside={<Badge {...VERDICTS[verdict]} />}>
      {findings.length > 0 && <Findings of={findings} />}
      <p class="card-note">
        {findings.length > 0 && 'The rail reported these. '}
        {verdict === 'unverified'
          ? 'At intake a rule pack was missing, so not every check ran.'
          : `At intake it passed ${[...packs.map(({ name, version }) => `${name} ${version}`), 'the built-in checks'].join(', ')}.`}
      </p>
    </Card>
  );
}
