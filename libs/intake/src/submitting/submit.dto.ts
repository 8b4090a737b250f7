import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import type { Finding, Severity } from '#invoice';
import type { ProblemBody } from '#kernel';
import { type Report, type Verdict, VERDICTS } from '#validation';
import { DeadlineDto, InvoiceDto, PackDto, toDeadlineDto } from '../reading/invoice.dto';
import { MAX_BATCH } from './requests';

export const ROUTE_HELP = 'Left out, the gateway chooses, and says why.';
export const ANEW_HELP =
  'Submit content again that was rejected or cancelled, instead of getting that invoice back.';

class BatchItemDto {
  @ApiPropertyOptional({ description: ROUTE_HELP }) readonly route?: string;
  @ApiPropertyOptional({ description: ANEW_HELP }) readonly anew?: boolean;
  @ApiPropertyOptional({ description: "The route's sending options.", type: Object })
  readonly options?: object;
  @ApiPropertyOptional({ description: 'An XML document.' }) readonly xml?: string;
}

export class BatchDto {
  @ApiProperty({ type: [BatchItemDto], maxItems: MAX_BATCH }) readonly items!: BatchItemDto[];
}

export class BatchResultDto {
  @ApiProperty({ type: 'integer', description: 'What the item would have been answered alone.' })
  readonly status!: number;
  @ApiPropertyOptional() readonly invoice?: InvoiceDto;
  @ApiPropertyOptional({ type: Object }) readonly problem?: ProblemBody;
}

export class BatchResultsDto {
  @ApiProperty({ type: [BatchResultDto], description: 'In the order of the items.' })
  readonly results!: BatchResultDto[];
}

class FindingDto implements Finding {
  @ApiProperty({ description: "The publisher's id where there is one." }) readonly rule!: string;
  @ApiProperty({ enum: ['error', 'warning', 'info'] }) readonly severity!: Severity;
  @ApiProperty({ enum: ['schema', 'schematron', 'built-in'] }) readonly source!: Finding['source'];
  @ApiProperty() readonly message!: string;
  @ApiProperty({ description: 'A JSON Pointer for JSON input, otherwise an XPath with a line.' })
  readonly path!: string;
}

export class ReportDto {
  @ApiProperty({ type: String, nullable: true }) readonly route!: string | null;
  @ApiProperty({ enum: VERDICTS }) readonly verdict!: Verdict;
  @ApiProperty({ type: [FindingDto] }) readonly findings!: readonly FindingDto[];
  @ApiProperty({ type: [PackDto] }) readonly packs!: readonly PackDto[];
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) readonly deadline_at!: string | null;
  @ApiProperty({ type: DeadlineDto, nullable: true }) readonly deadline!: DeadlineDto | null;
}

export function toReportDto({ route, verdict, findings, packs, deadline }: Report): ReportDto {
  return {
    route,
    verdict,
    findings,
    packs,
    deadline_at: deadline?.endsAt.toISOString() ?? null,
    deadline: deadline ? toDeadlineDto(deadline) : null,
  };
}
