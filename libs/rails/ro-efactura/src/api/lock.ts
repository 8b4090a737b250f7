import type { Store } from '#rail-sdk';
import { Halt } from './errors';

/** `store.withLock`, for code that halts when it has to wait. */
export async function exclusively<Result>(
  store: Store,
  key: string,
  work: () => Promise<Result>,
): Promise<Result> {
  const done = await store.withLock(key, async () => ({ result: await work() }));
  if ('result' in done) return done.result;
  throw new Halt(done);
}
