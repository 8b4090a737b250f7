const WHOLE = new Intl.NumberFormat('en-GB');
const AMOUNT = new Intl.NumberFormat('en-GB', { minimumFractionDigits: 2, maximumFractionDigits: 20 });

export const formatCount = (count: number): string => WHOLE.format(count);

export const counted = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Given as text, a decimal is formatted exactly. */
export const formatMoney = (amount: string | number, currency: string | null): string =>
  `${AMOUNT.format(amount as Intl.StringNumericLiteral)} ${currency ?? ''}`.trim();

/** `dead_letter` becomes "Dead letter", and `invoiceSend` "Invoice send". */
export function inWords(name: string): string {
  const words = name.replace(/[_-]|(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const sum = (numbers: readonly number[]): number =>
  numbers.reduce((total, number) => total + number, 0);
