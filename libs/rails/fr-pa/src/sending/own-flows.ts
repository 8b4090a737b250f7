import { createHash } from 'node:crypto';
import type { Parcel } from '#rail-sdk';
import type { PlatformContext } from '../platform/account';
import { causeOf, temporary } from '../platform/errors';
import { downloadFlow, type Flow } from '../platform/flows';
import { searchAll } from '../platform/search';
import { flowInfoOf } from './flow-info';

export const hasFailed = ({ acknowledgement }: Flow): boolean => acknowledgement.status === 'Error';

/** The flows that carry this very parcel, earliest first. Nothing makes a tracking id unique, so each is checked. */
export async function ownFlows(parcel: Parcel, context: PlatformContext): Promise<Flow[]> {
  const { trackingId, flowSyntax, name } = flowInfoOf(parcel, context.credential);
  const found = new Map<string, Flow>();
  for await (const page of searchAll(context, 'flows', { trackingId, flowDirection: ['Out'] })) {
    for (const flow of page) {
      if (flow.trackingId === trackingId && flow.flowSyntax === flowSyntax) found.set(flow.flowId, flow);
    }
  }
  const own: Flow[] = [];
  for (const flow of found.values()) {
    const isNamed = trackingId === parcel.id || flow.name === name;
    if (isNamed || (!hasFailed(flow) && (await hashOf(flow, context)) === parcel.sha256)) own.push(flow);
  }
  return own.sort((a, b) => Date.parse(a.submittedAt) - Date.parse(b.submittedAt));
}

/** The one that stands or may yet. */
export function standingAmong(flows: readonly Flow[]): Flow | undefined {
  return (
    flows.find(({ acknowledgement }) => acknowledgement.status === 'Ok') ??
    flows.find((flow) => !hasFailed(flow))
  );
}

async function hashOf({ flowId }: Flow, context: PlatformContext): Promise<string> {
  const reply = await downloadFlow(context, 'flows', flowId);
  if (reply.status !== 200) throw temporary(causeOf(reply, context.credential));
  return createHash('sha256').update(reply.body).digest('hex');
}
