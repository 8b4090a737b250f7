import { Global, Module } from '@nestjs/common';
import { InvoiceActions } from './actions';
import { Dispatcher } from './dispatcher';
import { Follower } from './follower';
import { Lanes } from './lanes';
import { Recovery } from './recovery';
import { Sender } from './sender';
import { Stalls } from './stalls';
import { Transitions } from './transitions';

@Global()
@Module({
  providers: [Dispatcher, Follower, InvoiceActions, Lanes, Recovery, Sender, Stalls, Transitions],
  exports: [Dispatcher, InvoiceActions, Transitions],
})
export class DeliveryModule {}
