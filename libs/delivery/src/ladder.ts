import { HOUR, MINUTE, SECOND } from '#kernel';
import type { Polling } from '#rail-sdk';

/** The wait after each temporary failure. One failure more than it has steps makes a dead letter. */
export const LADDER_MS: readonly number[] = [30 * SECOND, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR];

export const DEFAULT_POLLING: Polling = { firstMs: 500, maxMs: 5 * MINUTE };

/** Doubles with each question already asked, up to the cap, and is stretched by up to a fifth at random. */
export function pollGapMs({ firstMs, maxMs }: Polling, polls: number): number {
  return Math.round(Math.min(firstMs * 2 ** polls, maxMs) * (1 + Math.random() / 5));
}
