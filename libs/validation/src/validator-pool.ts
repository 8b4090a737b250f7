import { availableParallelism } from 'node:os';
import { Logger } from '@nestjs/common';
import limitConcurrency from 'p-limit';
import { Piscina } from 'piscina';
import { loggable, Problem } from '#kernel';
import type { ParsedInvoice } from '#invoice';
import type { Unwrapped } from '#rail-sdk';
import type { Circumstances, Examination, ModelRequest, Submission, UnwrapRequest } from '#validation/engine';

export interface PoolLimits {
  readonly threads: number;
  /** How many requests may be in the pool at once, running or waiting, and how many bytes they may hold. */
  readonly requests: number;
  readonly bytes: number;
  /** For one task, counted from when a thread takes it. */
  readonly timeMs: number;
  readonly heapMb: number;
}

export const POOL_LIMITS: PoolLimits = {
  threads: Math.min(availableParallelism(), 4),
  requests: 256,
  bytes: 50_000_000,
  timeMs: 60_000,
  heapMb: 320,
};

export interface WorkerSetup {
  readonly plugins: readonly string[];
  readonly ruleFolders: readonly string[];
}

export interface Task {
  readonly submissions: readonly Submission[];
  readonly circumstances: Circumstances;
}

/** A worker answers with the error where a rail's code threw, so that the task's other documents are spared. */
export type TaskResult = (Examination | { readonly error: unknown })[];

/** Documents above this take turns, which bounds memory and keeps a thread free for the usual ones. */
const LARGE_BYTES = 1_000_000;

/** A quarter of V8's own choice, which a large document would fill to no purpose. */
const YOUNG_HEAP_MB = 12;

/** Enough to spread the cost of a message, and few enough that a lone invoice gets its turn beside a batch. */
const TASK_SIZE = 20;

/** Examines in worker threads, which start on first use, so that no document can stall or crash the API. */
export class ValidatorPool {
  private readonly workers: Piscina<unknown, unknown>;
  private readonly onFreeThread: limitConcurrency.Limit;
  private readonly oneLargeAtATime = limitConcurrency(1);
  private readonly logger = new Logger(ValidatorPool.name);
  private readonly held = { requests: 0, bytes: 0 };

  constructor(
    workerFile: string,
    workerData: WorkerSetup,
    private readonly limits: PoolLimits = POOL_LIMITS,
  ) {
    this.onFreeThread = limitConcurrency(limits.threads);
    this.workers = new Piscina({
      filename: workerFile,
      workerData,
      minThreads: 0,
      maxThreads: limits.threads,
      idleTimeout: Infinity,
      resourceLimits: { maxOldGenerationSizeMb: limits.heapMb, maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    });
  }

  async examine(submission: Submission, circumstances: Circumstances): Promise<Examination> {
    const [examination] = await this.examineAll([submission], circumstances);
    return examination as Examination;
  }

  /** Answers in order. Throws the problem `busy` when the pool is full. */
  examineAll(submissions: readonly Submission[], circumstances: Circumstances): Promise<Examination[]> {
    const bytes = submissions.reduce((sum, one) => sum + sizeOf(one), 0);
    return this.admitted(bytes, async () => {
      const inTurn = limitConcurrency(this.limits.threads);
      const tasks = Array.from({ length: Math.ceil(submissions.length / TASK_SIZE) }, (_, index) =>
        submissions.slice(index * TASK_SIZE, (index + 1) * TASK_SIZE),
      );
      const answers = tasks.map((part) => inTurn(() => this.run({ submissions: part, circumstances })));
      return (await Promise.all(answers)).flat();
    });
  }

  /** A stored document in the JSON model. Throws the problem `unreadable` when it has no such reading. */
  async readModel(route: string, xml: Uint8Array): Promise<Required<Omit<ParsedInvoice, 'draft'>>> {
    const request: ModelRequest = { route, xml };
    const { invoice, findings } = await this.perform<ParsedInvoice>('readIntoModel', request, xml.length);
    if (invoice) return { invoice, findings };
    throw new Problem(422, 'unreadable', 'The document cannot be read as an invoice.', {
      members: { findings },
    });
  }

  /** Opens a received file. One that overruns a limit is unreadable. */
  unwrap(route: string, original: Uint8Array): Promise<Unwrapped> {
    const request: UnwrapRequest = { route, original };
    return this.perform<Unwrapped>('unwrapDocument', request, original.length).catch((error: unknown) => {
      if (error instanceof Problem && error.slug === 'too-complex') return { unreadable: error.detail };
      throw error;
    });
  }

  /** Runs another export of the worker's file on a document of this size, under the same limits. */
  perform<Result>(name: string, input: unknown, bytes: number): Promise<Result> {
    return this.admitted(bytes, () => this.onThread<Result>(name, input, bytes)).catch((error: unknown) => {
      const limit = this.limitBehind(error);
      throw limit
        ? new Problem(422, 'too-complex', `This document takes more than the limit of ${limit}.`)
        : error;
    });
  }

  close(): Promise<void> {
    return this.workers.destroy();
  }

  private async admitted<Result>(bytes: number, work: () => Promise<Result>): Promise<Result> {
    if (this.held.requests >= this.limits.requests || this.held.bytes >= this.limits.bytes) {
      throw new Problem(503, 'busy', 'Every validator is busy, and nothing was stored. Send it again.', {
        retryAfter: 1,
      });
    }
    this.held.requests++;
    this.held.bytes += bytes;
    try {
      return await work();
    } finally {
      this.held.requests--;
      this.held.bytes -= bytes;
    }
  }

  private onThread<Result>(name: string, input: unknown, largestBytes: number): Promise<Result> {
    const start = (): Promise<unknown> =>
      this.onFreeThread(() =>
        this.workers.run(input, { name, signal: AbortSignal.timeout(this.limits.timeMs) }),
      );
    return (largestBytes > LARGE_BYTES ? this.oneLargeAtATime(start) : start()) as Promise<Result>;
  }

  private async run(task: Task): Promise<Examination[]> {
    try {
      const results = await this.onThread<TaskResult>(
        'default',
        task,
        Math.max(...task.submissions.map(sizeOf)),
      );
      return results.map((result) => ('error' in result ? this.failed(result.error) : result));
    } catch (error) {
      const limit = this.limitBehind(error);
      if (!limit) throw error;
      if (task.submissions.length === 1) {
        const detail = `Validating this document takes more than the limit of ${limit}.`;
        return [{ refusal: { status: 422, slug: 'too-complex', detail } }];
      }
      // One document is to blame, and must not take its neighbours with it.
      const examinations: Examination[] = [];
      for (const alone of task.submissions)
        examinations.push(...(await this.run({ ...task, submissions: [alone] })));
      return examinations;
    }
  }

  private failed(error: unknown): Examination {
    this.logger.error({ error: loggable(error) }, 'Examining a document failed');
    const detail = 'Examining this document failed, and nothing was stored. The log has the cause.';
    return { refusal: { status: 500, slug: 'internal-error', detail } };
  }

  private limitBehind(error: unknown): string | undefined {
    const { name, code } = error as NodeJS.ErrnoException;
    if (name === 'AbortError') return `${this.limits.timeMs / 1000} seconds`;
    return code === 'ERR_WORKER_OUT_OF_MEMORY' ? `${this.limits.heapMb} MB` : undefined;
  }
}

function sizeOf(submission: Submission): number {
  return ('xml' in submission ? submission.xml : submission.json).length;
}
