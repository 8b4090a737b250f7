import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** A webhook endpoint on loopback. Set `status` to change its answer, or to `'silent'` for none. */
export async function startReceiver() {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    receiver.received.push({ headers: request.headers, body, event: JSON.parse(body) });
    if (receiver.status !== 'silent') response.writeHead(receiver.status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const receiver = {
    url: `http://127.0.0.1:${(server.address() as any).port}/hook`,
    status: 204 as number | 'silent',
    received: [] as { headers: any; body: string; event: any }[],
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return receiver;
}
