import { Global, Module } from '@nestjs/common';
import { ActionsController } from './actions.controller';
import { Invoices } from './reading/invoices';
import { InvoicesController } from './reading/invoices.controller';
import { InvoiceStore } from './storing/invoice-store';
import { Idempotency } from './submitting/idempotency';
import { Intake } from './submitting/intake';
import { SubmitController } from './submitting/submit.controller';

@Global()
@Module({
  controllers: [SubmitController, InvoicesController, ActionsController],
  providers: [Idempotency, Intake, Invoices, InvoiceStore],
  exports: [Idempotency, Invoices, InvoiceStore],
})
export class IntakeModule {}
