import { Decimal, formatAmount, sumOf, toCents, ZERO } from '#invoice';
import { Problem } from '#kernel';
import type { RateAmount } from '#rail-sdk';

/** Amounts by VAT rate. */
export type Shares = ReadonlyMap<string, Decimal>;

export function sharesOf(amounts: readonly RateAmount[]): Shares {
  const shares = new Map<string, Decimal>();
  for (const { rate, amount } of amounts) shares.set(rate, sumOf([shares.get(rate), amount]));
  return shares;
}

export const totalOf = (shares: Shares): Decimal => sumOf(shares.values());

export const toAmounts = (shares: Shares): RateAmount[] =>
  [...shares]
    .filter(([, share]) => !share.eq(0))
    .map(([rate, share]) => ({ rate, amount: formatAmount(share) }));

/**
 * Splits a payment in proportion to what is left at each rate, and a refund to what was paid at each. The
 * shares add up exactly, none overshoots its rate, and the last payment settles every rate to the cent.
 */
export function split(amount: Decimal, owed: Shares, paid: Shares): Shares {
  checkRoom(amount, totalOf(owed), totalOf(paid), 'The invoice');
  const isRefund = amount.s !== totalOf(owed).s;
  const weights = isRefund
    ? paid
    : new Map([...owed].map(([rate, due]) => [rate, due.minus(paid.get(rate) ?? 0)]));
  const whole = totalOf(weights);
  const shares = new Map<string, Decimal>();
  let weighed = ZERO;
  let given = ZERO;
  // Rounding the running total, not each share, leaves no stray cent.
  for (const [rate, weight] of weights) {
    weighed = weighed.plus(weight);
    const soFar = toCents(amount.times(weighed).div(whole));
    shares.set(rate, soFar.minus(given));
    given = soFar;
  }
  return shares;
}

/** For a split that the caller made. */
export function checkSplit(shares: Shares, owed: Shares, paid: Shares): void {
  for (const [rate, share] of shares) {
    const due = owed.get(rate);
    if (!due) {
      const detail = `The invoice has no VAT rate of ${rate}%. Its rates are: ${[...owed.keys()].join(', ')}.`;
      throw new Problem(422, 'invalid-payment', detail);
    }
    checkRoom(share, due, paid.get(rate) ?? ZERO, `At ${rate}%, the invoice`);
  }
  checkRoom(totalOf(shares), totalOf(owed), totalOf(paid), 'The invoice');
}

/** What has been paid stays between nothing and what is owed, which is negative for a credit note. */
function checkRoom(amount: Decimal, owed: Decimal, paid: Decimal, what: string): void {
  const [least, most] = owed.lt(0) ? [owed, ZERO] : [ZERO, owed];
  const after = paid.plus(amount);
  if (after.gte(least) && after.lte(most)) return;
  const range = `${formatAmount(least.minus(paid))} to ${formatAmount(most.minus(paid))}`;
  const detail = `${what} is for ${formatAmount(owed)}, of which ${formatAmount(paid)} is paid, so the amount must be from ${range}. Money paid out is negative.`;
  throw new Problem(422, 'overpayment', detail);
}
