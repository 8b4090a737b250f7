import { workerData } from 'piscina';
import { loadRails } from '#rails';
import type { Task, WorkerSetup } from '#validation';
import { type Examination, Examiner } from '#validation/engine';

const { plugins, ruleFolders } = workerData as WorkerSetup;
const opening = Examiner.open(loadRails(plugins), ruleFolders);

export default async function run({ submissions, circumstances }: Task): Promise<Examination[]> {
  const examiner = await opening;
  return submissions.map((submission) => examiner.examine(submission, circumstances));
}
