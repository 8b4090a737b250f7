import type { Store } from './contract/context';
import type { Interruption, Refused } from './contract/outcome';

/** Ends a step early, from any depth, with the outcome to report. The rail catches it and returns that. */
export class Halt extends Error {
  constructor(readonly outcome: Interruption | Refused) {
    super(outcome.kind);
  }
}

/** Gives a stored value, or has exactly one worker make it while the others wait. May throw a {@link Halt}. */
export async function obtainOnce<Value>(
  store: Store,
  lock: string,
  find: () => Promise<Value | undefined>,
  make: () => Promise<Value>,
): Promise<Value> {
  const found = await find();
  if (found !== undefined) return found;
  const result = await store.withLock(lock, async () => ({ value: (await find()) ?? (await make()) }));
  if ('kind' in result) throw new Halt(result);
  return result.value;
}
