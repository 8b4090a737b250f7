import { workerData } from 'piscina';
import { loadRails } from '#rails';
import type { Task, TaskResult, WorkerSetup } from '#validation';
import { Examiner } from '#validation/engine';

const { plugins, ruleFolders } = workerData as WorkerSetup;
const opening = Examiner.open(loadRails(plugins), ruleFolders);

export default async function run({ submissions, circumstances }: Task): Promise<TaskResult> {
  const examiner = await opening;
  return submissions.map((submission) => {
    try {
      return examiner.examine(submission, circumstances);
    } catch (error) {
      return { error };
    }
  });
}
