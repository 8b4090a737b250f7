import type { RawBodyRequest } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyRequest } from 'fastify';
import { Problem } from '#kernel';
import { BODY_LIMIT, JSON_DEPTH_LIMIT } from '../limits';

/** Drops a byte-order mark. */
const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** A handler's body is parsed JSON, the bytes of any other type, or undefined. `@RawBody()` is always the bytes. */
export function readBodies(app: NestFastifyApplication): void {
  const fastify = app.getHttpAdapter().getInstance();
  const accept = (type: string | RegExp, parse: (bytes: Buffer) => unknown): void => {
    fastify.addContentTypeParser<Buffer>(type, { parseAs: 'buffer' }, (request, bytes, done) => {
      (request as RawBodyRequest<typeof request>).rawBody = bytes;
      let body: unknown;
      try {
        body = bytes.length > 0 ? parse(bytes) : undefined;
      } catch (error) {
        return done(error as Error);
      }
      done(null, body);
    });
  };
  fastify.removeAllContentTypeParsers();
  accept(/^application\/([\w.-]+\+)?json(;|$)/, parseJson);
  accept('*', (bytes) => bytes);
}

/** Fastify counts a chunked body as it arrives. This also covers the methods whose body it never reads. */
export function refuseAnnouncedExcess(request: FastifyRequest): void {
  if (Number(request.headers['content-length']) > BODY_LIMIT) throw payloadTooLarge();
}

export function payloadTooLarge(): Problem {
  return new Problem(
    413,
    'payload-too-large',
    `A body may hold up to ${BODY_LIMIT.toLocaleString('en')} bytes.`,
  );
}

function parseJson(bytes: Buffer): unknown {
  let value: unknown;
  try {
    value = JSON.parse(UTF8.decode(bytes));
  } catch (error) {
    const cause = error instanceof SyntaxError ? error.message : 'it must be saved as UTF-8';
    throw new Problem(400, 'malformed-json', `The body is not JSON: ${cause}.`);
  }
  if (nestsDeeper(value, JSON_DEPTH_LIMIT)) {
    throw new Problem(400, 'malformed-json', `The body nests deeper than ${JSON_DEPTH_LIMIT} levels.`);
  }
  return value;
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => nestsDeeper(member, levels - 1));
}
