import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';

/** A mail server and a chat webhook on loopback, and the settings that send notifications to them. */
export async function startOperators() {
  const inbox = { mails: [] as any[], chats: [] as any[], mailDown: false, chatDown: false };
  const mail = new SMTPServer({
    authOptional: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    onMailFrom: (_address, _session, done) => done(inbox.mailDown ? new Error('Try later') : undefined),
    onData: (stream, { envelope }, done) =>
      simpleParser(stream).then((message) => {
        inbox.mails.push({ ...message, recipients: envelope.rcptTo.map(({ address }) => address) });
        done();
      }),
  });
  const chat = createServer(async (request, response) => {
    const body = JSON.parse(await text(request));
    if (!inbox.chatDown) inbox.chats.push(body);
    response.writeHead(inbox.chatDown ? 500 : 200).end();
  });
  await Promise.all(
    [mail, chat].map((server) => new Promise<void>((done) => server.listen(0, '127.0.0.1', done))),
  );

  const env = {
    NOTIFY_SMTP_URL: `smtp://127.0.0.1:${(mail.server.address() as AddressInfo).port}`,
    NOTIFY_TO: 'on-call@example.com, tax@example.com',
    NOTIFY_SLACK_URL: `http://127.0.0.1:${(chat.address() as AddressInfo).port}/hooks/secret`,
  };
  const close = () =>
    Promise.all([
      new Promise<void>((done) => mail.close(done)),
      new Promise((done) => chat.close(done).closeAllConnections()),
    ]);
  return Object.assign(inbox, { env, close });
}

export type Operators = Awaited<ReturnType<typeof startOperators>>;
