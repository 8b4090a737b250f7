import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { SchedulerRegistry } from '@nestjs/schedule';
import { loggable } from './loggable';
import { Settings } from './settings';

export interface Chore {
  readonly name: string;
  readonly everyMs: number;
  /** By default a chore runs only where workers do. */
  readonly inEveryRole?: boolean;
  /** Must be safe to run in many processes at once. Answering true runs it again without waiting. */
  run(): Promise<boolean | void>;
  /** Waits for work that `run` started and left going. */
  finished?(): Promise<void>;
}

/** Background work on a timer. A chore never overlaps itself, outlives its errors, and ends before shutdown. */
@Injectable()
export class Chores implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger(Chores.name);
  private readonly chores: Chore[] = [];
  private readonly running = new Map<Chore, Promise<void>>();
  private readonly failing = new Set<Chore>();
  private stopping = false;

  constructor(
    private readonly scheduler: SchedulerRegistry,
    private readonly settings: Settings,
  ) {}

  /** Call it from `onModuleInit`. */
  add(chore: Chore): void {
    if (chore.inEveryRole || this.settings.role !== 'api') this.chores.push(chore);
  }

  onApplicationBootstrap(): void {
    for (const chore of this.chores) {
      this.scheduler.addInterval(
        chore.name,
        setInterval(() => void this.start(chore), chore.everyMs),
      );
      void this.start(chore);
    }
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping = true;
    await Promise.all(this.running.values());
  }

  /** Runs the named chores, or all, from start to finish: for a caller that has just moved the clock. */
  async runNow(...names: string[]): Promise<void> {
    for (const chore of this.chores.filter(({ name }) => names.length === 0 || names.includes(name))) {
      await this.running.get(chore);
      await chore.finished?.();
      await this.start(chore);
      await chore.finished?.();
    }
  }

  private start(chore: Chore): Promise<void> {
    const run = this.running.get(chore) ?? this.repeat(chore).finally(() => this.running.delete(chore));
    this.running.set(chore, run);
    return run;
  }

  private async repeat(chore: Chore): Promise<void> {
    try {
      while (!this.stopping && (await chore.run()));
      if (this.failing.delete(chore)) this.logger.log({ chore: chore.name }, 'A chore works again');
    } catch (error) {
      // Logged once for each spell of failures: a database outage would otherwise flood the log.
      if (!this.failing.has(chore))
        this.logger.error({ chore: chore.name, error: loggable(error) }, 'A chore failed');
      this.failing.add(chore);
    }
  }
}
