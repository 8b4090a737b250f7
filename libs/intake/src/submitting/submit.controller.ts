import { applyDecorators, Controller, HttpCode, Post, Req, Res } from '@nestjs/common';
import {
  ApiAcceptedResponse,
  ApiBody,
  ApiConsumes,
  ApiHeader,
  ApiOkResponse,
  ApiOperation,
  ApiQuery,
  ApiTags,
} from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type Caller, CurrentCaller, Scope } from '#clients';
import { Problem } from '#kernel';
import { InvoiceDto } from '../reading/invoice.dto';
import { type Answer, Idempotency, type KeyedRequest } from './idempotency';
import { Intake, type Item, type Result } from './intake';
import { readBatch, readXmlItem } from './requests';
import {
  ANEW_HELP,
  BatchDto,
  type BatchResultDto,
  BatchResultsDto,
  ReportDto,
  ROUTE_HELP,
  toReportDto,
} from './submit.dto';

const Repeatable = (): MethodDecorator =>
  ApiHeader({
    name: 'Idempotency-Key',
    required: false,
    description: 'Replays the first answer for 7 days.',
  });

const StoresOne = (): MethodDecorator =>
  applyDecorators(
    Repeatable(),
    ApiAcceptedResponse({ type: InvoiceDto, description: 'Committed, and queued for delivery.' }),
    ApiOkResponse({ type: InvoiceDto, description: 'The same content was submitted before.' }),
  );

@ApiTags('Submitting')
@Controller()
export class SubmitController {
  constructor(
    private readonly intake: Intake,
    private readonly idempotency: Idempotency,
  ) {}

  @Post('invoices/xml')
  @Scope('submit')
  @StoresOne()
  @ApiOperation({
    summary: 'Submit an XML invoice',
    description: "Other query parameters are the route's options.",
  })
  @ApiConsumes('application/xml')
  @ApiBody({ schema: { type: 'string' } })
  @ApiQuery({ name: 'route', required: false, description: ROUTE_HELP })
  @ApiQuery({ name: 'anew', required: false, type: Boolean, description: ANEW_HELP })
  submitXml(
    @CurrentCaller() caller: Caller,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<unknown> {
    return this.submit(caller, request, reply, [readXmlItem(request.query, request.body)], answerOne);
  }

  @Post('invoices/batch')
  @Scope('submit')
  @Repeatable()
  @ApiOperation({ summary: 'Submit up to 1,000 invoices, each succeeding or failing alone' })
  @ApiBody({ type: BatchDto })
  @ApiOkResponse({ type: BatchResultsDto })
  submitBatch(
    @CurrentCaller() caller: Caller,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<unknown> {
    return this.submit(caller, request, reply, readBatch(request.body), answerBatch);
  }

  @Post('validate')
  @HttpCode(200)
  @Scope('submit')
  @ApiOperation({ summary: 'Validate an invoice, storing and sending nothing' })
  @ApiConsumes('application/xml')
  @ApiBody({ schema: { type: 'string' } })
  @ApiQuery({ name: 'route', required: false, description: ROUTE_HELP })
  @ApiOkResponse({ type: ReportDto })
  async validate(
    @CurrentCaller() caller: Caller,
    @Req() { query, body }: FastifyRequest,
  ): Promise<ReportDto> {
    return toReportDto(await this.intake.validate(caller, readXmlItem(query, body).submission));
  }

  private async submit(
    caller: Caller,
    request: FastifyRequest,
    reply: FastifyReply,
    items: readonly (Item | Problem)[],
    answer: (results: Result[]) => Answer,
  ): Promise<unknown> {
    const { status, body } = await this.idempotency.once(keyed(caller, request), async () => {
      const entries = await this.intake.examine(caller, items);
      return async (sql) => answer(await this.intake.store(caller, entries, sql));
    });
    void reply.status(status);
    return body;
  }
}

function keyed({ clientId }: Caller, { headers, routeOptions, query, body }: FastifyRequest): KeyedRequest {
  return {
    clientId,
    key: headers['idempotency-key']?.toString(),
    content: () => [
      JSON.stringify([routeOptions.url, Object.entries(query as object).sort()]),
      Buffer.isBuffer(body) ? body : JSON.stringify(body ?? null),
    ],
  };
}

function answerOne([result]: Result[]): Answer {
  if (result instanceof Problem) throw result;
  return result as Answer;
}

function answerBatch(results: Result[]): Answer<BatchResultsDto> {
  const toDto = (result: Result): BatchResultDto =>
    result instanceof Problem
      ? { status: result.status, problem: result.toJSON() }
      : { status: result.status, invoice: result.body };
  return { status: 200, body: { results: results.map(toDto) } };
}
