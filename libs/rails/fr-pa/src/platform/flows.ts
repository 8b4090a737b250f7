import { z } from 'zod';
import type { HttpReply, Interruption, JsonObject, Unknown } from '#rail-sdk';
import type { Group } from '../caps';
import { addressesOf, type PlatformContext } from './account';
import { ask, askFor, file, posting } from './call';

/** The API's own limit on a file. */
const MAX_FILE_BYTES = 100 * 2 ** 20;
const TRANSFER_TIMEOUT_MS = 120_000;
export const PAGE_SIZE = 100;

const instant = z.string().refine((text) => !Number.isNaN(Date.parse(text)));

const detail = z.looseObject({
  level: z.string().nullish(),
  item: z.string().nullish(),
  reasonCode: z.string().nullish(),
  reasonMessage: z.string().nullish(),
});

/** Loose, because the whole of it is kept as the receipt. */
const flow = z.looseObject({
  flowId: z.string().min(1),
  trackingId: z.string().nullish(),
  name: z.string().nullish(),
  flowSyntax: z.string().nullish(),
  flowType: z.string().nullish(),
  submittedAt: instant,
  updatedAt: instant,
  acknowledgement: z.looseObject({ status: z.string(), details: z.array(detail).nullish() }),
});
export type Flow = z.infer<typeof flow>;

const page = z.object({
  results: z.array(flow),
  nextCursor: z.string().nullish(),
  limit: z.number().nullish(),
});
export type Page = z.infer<typeof page>;

export const submission = z.object({ flowId: z.string().min(1) });

export type FlowInfo = {
  readonly name: string;
  readonly flowSyntax: string;
  readonly trackingId: string;
  readonly sha256: string;
  readonly flowProfile?: string;
  readonly processingRule?: string;
};

const flowsUrl = (context: PlatformContext): string => `${addressesOf(context).flowUrl}/v1/flows`;
const flowUrl = (context: PlatformContext, flowId: string): string =>
  `${flowsUrl(context)}/${encodeURIComponent(flowId)}`;

export async function submitFlow(
  context: PlatformContext,
  info: FlowInfo,
  bytes: Buffer,
): Promise<HttpReply | Unknown | Interruption> {
  // Written out, because FormData can give flowInfo its media type only by making it a second file.
  const boundary = `railclerk-${info.sha256.slice(0, 40)}`;
  const part = (disposition: string, type: string): string =>
    `--${boundary}\r\nContent-Disposition: form-data; ${disposition}\r\nContent-Type: ${type}\r\n\r\n`;
  const opening =
    `${part('name="flowInfo"', 'application/json')}${JSON.stringify(info)}\r\n` +
    part(`name="file"; filename="${info.name}"`, 'application/xml');
  return file(context, {
    group: 'flows',
    method: 'POST',
    url: flowsUrl(context),
    headers: { 'content-type': `multipart/form-data; boundary=${boundary}` },
    body: Buffer.concat([Buffer.from(opening), bytes, Buffer.from(`\r\n--${boundary}--\r\n`)]),
    timeoutMs: TRANSFER_TIMEOUT_MS,
  });
}

export function getFlow(context: PlatformContext, flowId: string): Promise<Flow> {
  return askFor(context, flow, { group: 'flows', method: 'GET', url: flowUrl(context, flowId) });
}

/** Always the original: a platform need offer no conversion. */
export function downloadFlow(context: PlatformContext, group: Group, flowId: string): Promise<HttpReply> {
  return ask(context, {
    group,
    method: 'GET',
    url: `${flowUrl(context, flowId)}?docType=Original`,
    maxReplyBytes: MAX_FILE_BYTES,
    timeoutMs: TRANSFER_TIMEOUT_MS,
  });
}

export function searchPage(
  context: PlatformContext,
  group: Group,
  search: { readonly where: JsonObject; readonly cursor?: string },
): Promise<Page> {
  return askFor(context, page, {
    group,
    url: `${flowsUrl(context)}/search`,
    ...posting({ limit: PAGE_SIZE, ...search }),
  });
}
