import { workerData } from 'piscina';
import { loadRails } from '#rails';
import type { Task } from '#validation';
import { type Examination, examine } from '#validation/engine';

const rails = loadRails((workerData as { plugins: string[] }).plugins);

export default function run({ submissions, circumstances }: Task): Examination[] {
  return submissions.map((submission) => examine(rails, submission, circumstances));
}
