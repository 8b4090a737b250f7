import type { Outcome, Parcel, Transport } from '#rail-sdk';
import { interruptionOf } from '../api/errors';
import type { AnafContext, AnafCredential } from '../oauth/credential';
import { MINUTE, SECOND } from '../time';
import { findLostUpload, uploadTimes } from './lost-upload';
import { upload } from './upload';
import { verdictOn } from './verdict';

export const transport: Transport<AnafCredential> = {
  sendGroup: 'upload',
  /** At most 82 questions on the first day and 72 on later ones, of the 100 that ANAF allows. */
  polling: { firstMs: 2 * SECOND, maxMs: 20 * MINUTE },
  send: (parcel, context) => upload(parcel, context).catch(interruptionOf),
  poll: (parcel, context) => follow(parcel, context).catch(interruptionOf),
  reconcile: (parcel, context) => follow(parcel, context).catch(interruptionOf),
};

/** ANAF may file a repeat, so the only attempt that is made again is one that never began its upload. */
async function follow(parcel: Parcel, context: AnafContext): Promise<Outcome> {
  const { upload_index: index } = parcel.attempt.references;
  if (index) return followUpload(index, parcel, context);
  if (uploadTimes([parcel.attempt]).length === 0) {
    return {
      kind: 'resend',
      because: 'absent',
      code: 'not-uploaded',
      message: 'The attempt ended before its upload began.',
    };
  }
  const search = await findLostUpload(parcel, context);
  if (search.kind === 'unknown') return search;
  await parcel.checkpoint({ upload_index: search.index });
  return verdictOn(search.index, parcel, context);
}

async function followUpload(index: string, parcel: Parcel, context: AnafContext): Promise<Outcome> {
  const verdict = await verdictOn(index, parcel, context);
  if (verdict.kind !== 'rejected' || !parcel.inDoubt) return verdict;
  // A rejection frees the invoice's number, which would be wrong if a lost upload before it was filed.
  const search = await findLostUpload(parcel, context);
  return search.kind === 'found' ? verdictOn(search.index, parcel, context) : verdict;
}
