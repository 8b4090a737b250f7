export const PARTICIPANT_SCHEME = 'iso6523-actorid-upis';
export const DOCUMENT_SCHEME = 'busdox-docid-qns';
export const PROCESS_SCHEME = 'cenbii-procid-ubl';
export const BILLING_PROCESS = 'urn:fdc:peppol.eu:2017:poacc:billing:01:1.0';
export const BIS_BILLING = 'urn:cen.eu:en16931:2017#compliant#urn:fdc:peppol.eu:2017:poacc:billing:3.0';

/** Schemes that OpenPeppol's code list 9.7 marks as removed. Nobody can be registered under them. */
const REMOVED_SCHEME = /^(0037|021[235]|990[124-8]|9921|995[4568]):/;

export const PARTICIPANT_FORM = 'a current four-digit scheme, a colon and the id, such as 0208:0999999229';

/** `scheme:id` in the case that it was written in, or undefined for an address that Peppol cannot route. */
export function participantOf(typed: string): string | undefined {
  const participant = typed
    .trim()
    .replace(new RegExp(`^${PARTICIPANT_SCHEME}::`, 'i'), '')
    .replace(/\s*:\s*/, ':');
  return /^\d{4}:[\w.~-]{1,130}$/.test(participant) && !REMOVED_SCHEME.test(participant)
    ? participant
    : undefined;
}

/** Schemes whose ids are VAT numbers, with or without the country's prefix. */
const VAT_SCHEME = /^(0211|9910|9914|9920|992[2-9]|99[34]\d|995[0-37]):/;

/**
 * A seller is known by its VAT number and, only when it has none, by its other id. A Peppol id that spells
 * out a VAT number, as a Belgian enterprise number does, is the same seller.
 */
export function sellerIdOf(typed: string): string | undefined {
  const participant = participantOf(typed)?.toUpperCase();
  if (participant?.startsWith('0208:')) return `BE${participant.slice(5).replace(/\D/g, '')}`;
  if (participant && VAT_SCHEME.test(participant) && /:[A-Z]{2}/.test(participant))
    return participant.slice(5);
  const compact = typed.replace(/[\s.-]/g, '').toUpperCase();
  if (/^[A-Z]{2}[A-Z\d+*]{2,18}$/.test(compact)) return compact;
  return participant ?? (/^EM:\S+$/i.test(typed.trim()) ? typed.trim().toUpperCase() : undefined);
}
