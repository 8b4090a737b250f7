import { type DynamicModule, Module, type OnModuleInit } from '@nestjs/common';
import { Chores, DatabaseTime, MINUTE, Time } from '#kernel';
import { Database } from './database';

@Module({})
export class DatabaseModule implements OnModuleInit {
  /** Whoever opened the database closes it, after the application has stopped. */
  static of(database: Database): DynamicModule {
    return {
      module: DatabaseModule,
      global: true,
      providers: [{ provide: Database, useValue: database }],
      exports: [Database],
    };
  }

  constructor(
    private readonly database: Database,
    private readonly time: Time,
    private readonly chores: Chores,
  ) {}

  async onModuleInit(): Promise<void> {
    const { time } = this;
    if (!(time instanceof DatabaseTime)) return;
    const align = (): Promise<void> => time.align(() => this.database.clock());
    await align();
    this.chores.add({ name: 'align-clock', everyMs: MINUTE, inEveryRole: true, run: align });
  }
}
