import { Global, Module } from '@nestjs/common';
import { Budgets } from './access/budgets';
import { Gatekeeper } from './access/gatekeeper';
import { Credentials } from './credentials/credentials';

@Global()
@Module({
  providers: [Budgets, Credentials, Gatekeeper],
  exports: [Budgets, Credentials, Gatekeeper],
})
export class ClientsModule {}
