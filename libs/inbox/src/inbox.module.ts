import { Global, Module } from '@nestjs/common';
import { AnswersController } from './answers/answers.controller';
import { Matcher } from './answers/matcher';
import { Mailboxes } from './mailboxes';
import { Inbox } from './reading/inbox';
import { InboxController } from './reading/inbox.controller';
import { Reader } from './reading/reader';
import { SyncController } from './syncing/sync.controller';
import { SyncStore } from './syncing/sync-store';
import { Syncer } from './syncing/syncer';

@Global()
@Module({
  controllers: [SyncController, InboxController, AnswersController],
  providers: [Inbox, Mailboxes, SyncStore, Syncer, Reader, Matcher],
  exports: [Inbox, Mailboxes],
})
export class InboxModule {}
