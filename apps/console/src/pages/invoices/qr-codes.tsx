import { useQuery } from '@tanstack/preact-query';
import type { VNode } from 'preact';
import { api, byId, dataOf } from '../../api/client';
import type { Invoice } from '../../api/types';
import { Notice } from '../../ui/badge';
import { Card } from '../../ui/layout';
import { Failure } from '../../ui/states';

/** Shown only where the rail requires codes on a printed invoice. */
export function QrCodes({ id, status }: Invoice): VNode | null {
  const { data, error } = useQuery({
    queryKey: ['qr', id, status],
    queryFn: () => dataOf(api.GET('/invoices/{id}/qr', byId(id))),
  });
  const { codes = [], missing = [] } = data ?? {};
  if (!error && codes.length + missing.length === 0) return null;
  return (
    <Card title="QR codes">
      {error && <Failure error={error} />}
      {missing.map(({ kind, label, reason }) => (
        <Notice key={kind} tone="warning" title={`The code "${label}" cannot be made`}>
          {reason}
        </Notice>
      ))}
      {codes.map(({ kind, label, url, image }) => (
        <div key={kind} class="qr">
          <img src={image} alt={`QR code: ${label}`} />
          <div class="grow">
            <strong>{label}</strong>
            <code class="sub">{url}</code>
          </div>
        </div>
      ))}
    </Card>
  );
}
