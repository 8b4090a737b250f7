/** Stands for a consumer who gave no personal number (OUG 120/2021, art. 10¹(3)). */
export const ANONYMOUS_CONSUMER = '0000000000000';

/** The digits of a company's CUI or a person's CNP, written with or without `RO`. */
export function taxNumberIn(text: string | undefined): string | undefined {
  return /^(?:RO)?(\d{2,10}|\d{13})$/i.exec(text?.replace(/[\s.-]/g, '') ?? '')?.[1];
}

export const isPersonal = (taxNumber: string): boolean => taxNumber.length === 13;

/**
 * A company writes `RO` only while it is registered for VAT, and is one seller either way. This is its name
 * in the gateway: no prefix is ever added to a document.
 */
export const sellerIdOf = (taxNumber: string): string => `RO${taxNumber}`;

export interface PartyIds {
  readonly country?: string;
  readonly vatId?: string;
  readonly taxId?: string;
  readonly legalId?: string;
}

/** A party's Romanian tax number. Abroad, bare digits are another country's number. */
export function taxNumberOf({ country, vatId, taxId, legalId }: PartyIds): string | undefined {
  return [vatId, taxId, legalId]
    .filter((id) => country === 'RO' || id?.toUpperCase().startsWith('RO'))
    .map(taxNumberIn)
    .find(Boolean);
}
