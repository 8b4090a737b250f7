import { type DynamicModule, Module, type OnApplicationShutdown } from '@nestjs/common';
import { Settings } from '#kernel';
import { ruleFolders } from '#validation/engine';
import { PackKeeper } from './pack-keeper';
import { ValidatorPool } from './validator-pool';

@Module({})
export class ValidationModule implements OnApplicationShutdown {
  /** The worker's entry file belongs to the application, because it loads the rails. */
  static of(workerFile: string): DynamicModule {
    const pool = {
      provide: ValidatorPool,
      inject: [Settings],
      useFactory: ({ values }: Settings) =>
        new ValidatorPool(workerFile, {
          plugins: values.RAILCLERK_PLUGINS,
          ruleFolders: ruleFolders(values),
        }),
    };
    return {
      module: ValidationModule,
      global: true,
      providers: [pool, PackKeeper],
      exports: [ValidatorPool, PackKeeper],
    };
  }

  constructor(private readonly pool: ValidatorPool) {}

  onApplicationShutdown(): Promise<void> {
    return this.pool.close();
  }
}
