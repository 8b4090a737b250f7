import { applyDecorators } from '@nestjs/common';
import { ApiPropertyOptional, type ApiPropertyOptions } from '@nestjs/swagger';
import { Transform } from 'class-transformer';
import { IsIn, IsOptional, Matches, ValidateBy } from 'class-validator';
import { PageQuery } from '#clients';
import { isDay } from '#clock';
import { STATUSES } from '#delivery';
import { INVOICE_TYPES } from '#invoice';

/** An empty parameter counts as left out, as forms send them. */
function Filter(
  options: ApiPropertyOptions,
  check: PropertyDecorator,
  read = (text: string): unknown => text,
): PropertyDecorator {
  const transform = Transform(({ value }: { value: unknown }) => {
    const text = String(value).trim();
    return text ? read(text) : undefined;
  });
  return applyDecorators(ApiPropertyOptional({ type: String, ...options }), transform, IsOptional(), check);
}

const Text = (description: string): PropertyDecorator =>
  Filter(
    { description },
    Matches(/^\P{Cc}{1,256}$/u, { message: '$property must be up to 256 printable characters' }),
  );

const OneOrMore = (values: readonly string[]): PropertyDecorator =>
  Filter(
    { description: `One or more, with commas: ${values.join(', ')}.` },
    IsIn(values, { each: true }),
    (text) => text.toLowerCase().split(/\s*,\s*/),
  );

const Checked = (validate: (text: string) => boolean, form: string): PropertyDecorator =>
  ValidateBy({ name: 'form', validator: { validate, defaultMessage: () => `$property must be ${form}` } });

const Day = (description: string): PropertyDecorator =>
  Filter({ description, format: 'date' }, Checked(isDay, 'a date that exists, as YYYY-MM-DD'));

const isInstant = (text: string): boolean =>
  isDay(text.slice(0, 10)) && /^.{10}(T[\d:.]+(Z|[+-]\d\d:\d\d))?$/.test(text) && !isNaN(Date.parse(text));

const Instant = (description: string): PropertyDecorator =>
  Filter(
    { description: `${description} A date alone means its start in UTC.`, format: 'date-time' },
    Checked(isInstant, 'an instant like 2026-12-23T10:00:00Z'),
    // An unescaped + arrives as a space.
    (text) => text.replace(/ (?=\d\d:\d\d$)/, '+'),
  );

export class InvoiceFilter extends PageQuery {
  @OneOrMore(STATUSES) readonly status?: string[];
  @OneOrMore(INVOICE_TYPES) readonly type?: string[];
  @Text('A route.') readonly route?: string;
  @Text("The seller's VAT number or other id.") readonly seller?: string;
  @Text('The exact number.') readonly number?: string;
  @Text("Words of the number, the parties' names or the buyer's id. The last may be unfinished.")
  readonly q?: string;
  @Text('`invoice` by default, or the kind of a message, such as `payment`.') readonly kind?: string;
  @Day('The earliest issue date.') readonly issued_from?: string;
  @Day('The latest issue date.') readonly issued_to?: string;
  @Instant('Taken in at or after this.') readonly created_from?: string;
  @Instant('Taken in before this.') readonly created_before?: string;
}
