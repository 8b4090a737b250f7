import { ApiProperty } from '@nestjs/swagger';
import { Field } from '#clients';
import type { Deadline } from '#clock';

class SkippedDayDto {
  @ApiProperty({ format: 'date' }) readonly day!: string;
  @Field("`Saturday`, `Sunday` or the holiday's name.") readonly reason!: string;
}

export class DeadlineDto {
  @Field("The rule's stable id.") readonly rule!: string;
  @Field('The rule in one sentence.') readonly description!: string;
  @Field('The law that says so.') readonly source!: string;
  @Field("The authority's IANA time zone.") readonly time_zone!: string;
  @Field('The local start of the issue date.', { format: 'date-time' }) readonly starts_at!: string;
  @Field('The last local day on which the invoice is in time.', { format: 'date' })
  readonly last_day!: string;
  @Field('Days that did not count.', { type: [SkippedDayDto] }) readonly skipped!: readonly SkippedDayDto[];
}

export function toDeadlineDto(deadline: Deadline): DeadlineDto {
  const { rule, description, source, timeZone, startsAt, lastDay, skipped } = deadline;
  return {
    rule,
    description,
    source,
    time_zone: timeZone,
    starts_at: startsAt.toISOString(),
    last_day: lastDay,
    skipped,
  };
}
