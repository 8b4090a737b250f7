import { type Entrance, Halt, type Receiver } from '#rail-sdk';
import { MINUTE } from '../calls';
import { relay } from './relay';

/** What is fetched for a company: by default, only what the sandbox holds for its AS4 endpoint. */
export function receiverBeside<Credential>(
  entrance: Entrance<Credential>,
  fromProvider?: (
    ...run: Parameters<Receiver<Credential>['sync']>
  ) => ReturnType<Receiver<Credential>['sync']> | undefined,
): Receiver<Credential> {
  return {
    everyMs: (mode) => (mode === 'sandbox' ? 5000 : 5 * MINUTE),
    hasAnswers: true,
    async sync(sync, context) {
      try {
        return await (fromProvider?.(sync, context) ?? relay(entrance, sync, context));
      } catch (error) {
        if (error instanceof Halt) return error.outcome;
        throw error;
      }
    },
  };
}
