import {
  type Arrivals,
  type InboundDocument,
  isCii,
  isUbl,
  parseXml,
  type XmlElement,
  XmlError,
} from '#rail-sdk';
import { overviewOf, particularsOf } from '../invoice/particulars';
import { answersIn } from '../lifecycle/answers';
import type { Flow } from '../platform/flows';
import { isPdf, xmlInPdf } from './factur-x';

/** The gateway keeps larger XML without reading it, and so does the rail. */
const MAX_PARSED_BYTES = 25_000_000;

/** What a downloaded flow is to this company. Whatever cannot be read is still kept. */
export async function arrivalsIn(flow: Flow, bytes: Buffer, company: string): Promise<Arrivals> {
  const received = {
    railId: flow.flowId,
    receivedAt: new Date(flow.submittedAt),
    original: { bytes, mediaType: isPdf(bytes) ? 'application/pdf' : 'application/xml' },
  };
  if (flow.flowSyntax === 'CDAR') {
    const root = rootOf(bytes);
    const answers = root ? answersIn(root, received, company) : [];
    if (answers.length > 0) return { answers };
    return {
      documents: [{ ...received, unreadable: 'This is a lifecycle message whose status cannot be read.' }],
    };
  }
  const document: InboundDocument = { ...received, ...(isPdf(bytes) && (await xmlInPdf(bytes))) };
  const root = rootOf(document.xml ?? bytes);
  const details = root && (isUbl(root) || isCii(root)) ? particularsOf(root, overviewOf(root)) : undefined;
  return { documents: [{ ...document, details }] };
}

function rootOf(bytes: Uint8Array): XmlElement | undefined {
  try {
    return bytes.length > MAX_PARSED_BYTES ? undefined : parseXml(bytes).root;
  } catch (error) {
    if (error instanceof XmlError) return undefined;
    throw error;
  }
}
