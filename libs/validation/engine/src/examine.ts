import { createHash } from 'node:crypto';
import { deadlineFor, isDay } from '#clock';
import { builtInError, type Finding, hasErrors, type InvoiceSummary } from '#invoice';
import type { Rail } from '#rail-sdk';
import { parseXml, toCleanUtf8, type XmlDocument, XmlError } from '#xml';
import type { Circumstances, Examination, Submission } from './examination';
import { checkOptions, namedRail, railFor, Refused } from './routing';

/** The widest limit of any format that has one. Longer values would not fit an index. */
const MAX_KEY_LENGTH = 256;

/** Parses, routes, reads and judges one submission. It stores nothing and makes no call. */
export function examine(
  rails: readonly Rail[],
  submission: Submission,
  circumstances: Circumstances,
): Examination {
  let rail: Rail | undefined;
  try {
    rail = submission.route ? namedRail(rails, submission.route) : undefined;
    const document = parseXml(submission.xml);
    rail ??= railFor(rails, document.root);
    return judge(rail, document, submission, circumstances);
  } catch (error) {
    if (error instanceof Refused) return { refusal: error.refusal };
    if (!(error instanceof XmlError)) throw error;
    const path = error.line === undefined ? '/' : `/ (line ${error.line})`;
    return invalid(rail, [builtInError(`xml-${error.reason}`, path, error.message)]);
  }
}

function judge(
  rail: Rail,
  document: XmlDocument,
  { xml, options = {} }: Submission,
  circumstances: Circumstances,
): Examination {
  const { route, format, clock } = rail;
  const { root } = document;
  checkOptions(rail, options);
  if (!format.accepts(root)) {
    const message = `${route} takes ${format.description}, and this is <${root.name}> in the namespace "${root.namespace}".`;
    return invalid(rail, [builtInError('wrong-document', root.location, message)]);
  }

  const { reading, findings } = format.read(document, { ...circumstances, options });
  if (!reading || hasErrors(findings)) return invalid(rail, findings);
  const { summary, identity, details = {}, carriage = 'any' } = reading;
  const unfit = checkSummary(summary).map((message) => builtInError('summary', root.location, message));
  if (unfit.length > 0) return invalid(rail, [...findings, ...unfit]);

  const clean = toCleanUtf8(document);
  const submitted = typeof xml === 'string' ? clean : xml;
  const bytes = reading.bytes ?? submitted;
  const rewritten = Buffer.compare(bytes, submitted) !== 0;
  return {
    report: {
      route,
      verdict: 'unverified',
      findings,
      packs: [],
      deadline: clock && deadlineFor(clock, summary),
    },
    document: {
      route,
      summary,
      identity,
      details,
      carriage,
      bytes,
      sha256: sha256(bytes),
      contentSha256: sha256(clean),
      original: rewritten ? { bytes: submitted, mediaType: 'application/xml' } : undefined,
    },
  };
}

/** What the gateway itself needs of any invoice, whatever a rail lets through. */
function checkSummary({ number, seller, issueDate, supplyDate }: InvoiceSummary): string[] {
  return [
    !isDay(issueDate) && 'The issue date must be a date that exists, as YYYY-MM-DD.',
    supplyDate !== undefined &&
      !isDay(supplyDate) &&
      'The supply date must be a date that exists, as YYYY-MM-DD.',
    number.length > MAX_KEY_LENGTH && `The number is longer than ${MAX_KEY_LENGTH} characters.`,
    seller.id.length > MAX_KEY_LENGTH && `The seller's id is longer than ${MAX_KEY_LENGTH} characters.`,
  ].filter((message) => message !== false);
}

function invalid(rail: Rail | undefined, findings: readonly Finding[]): Examination {
  return { report: { route: rail?.route ?? null, verdict: 'invalid', findings, packs: [] } };
}

const sha256 = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');
