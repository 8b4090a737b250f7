import { readFile } from 'node:fs/promises';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { OpenAPIObject } from '@nestjs/swagger';
import { describeApi } from './openapi';

const POLICY =
  "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

const PAGE = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Railclerk API</title>
    <link rel="icon" href="data:,">
    <link rel="stylesheet" href="/docs/swagger-ui.css">
  </head>
  <body>
    <main></main>
    <script src="/docs/swagger-ui-bundle.js"></script>
    <script src="/docs/start.js"></script>
  </body>
</html>`;

const START = `SwaggerUIBundle({ url: '/openapi.json', dom_id: 'main', deepLinking: true, showExtensions: true, validatorUrl: null });`;

/** Serves the OpenAPI document and a page for it, which loads nothing from elsewhere. */
export function serveApiDocs(app: NestFastifyApplication): void {
  const serve = (path: string, type: string, content: () => unknown): void => {
    app
      .getHttpAdapter()
      .getInstance()
      .get(path, { config: { access: 'public' } }, async (_, reply) =>
        reply
          .type(`${type}; charset=utf-8`)
          .header('content-security-policy', POLICY)
          .send(await content()),
      );
  };
  const bundled = (file: string) => () => readFile(require.resolve(`swagger-ui-dist/${file}`));

  let document: OpenAPIObject | undefined;
  serve('/openapi.json', 'application/json', () => (document ??= describeApi(app)));
  serve('/docs', 'text/html', () => PAGE);
  serve('/docs/start.js', 'text/javascript', () => START);
  serve('/docs/swagger-ui-bundle.js', 'text/javascript', bundled('swagger-ui-bundle.js'));
  serve('/docs/swagger-ui.css', 'text/css', bundled('swagger-ui.css'));
}
