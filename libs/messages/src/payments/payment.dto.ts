import { applyDecorators } from '@nestjs/common';
import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { Transform, Type } from 'class-transformer';
import {
  ArrayMaxSize,
  ArrayNotEmpty,
  IsArray,
  IsObject,
  IsOptional,
  ValidateBy,
  ValidateNested,
} from 'class-validator';
import { CalendarDay, Field, IsLabel, Optional } from '#clients';
import { Kind, type ValueKind } from '#invoice';
import { MessageDto } from '../message.dto';

const MAX_RATES = 50;

/** Reads a number in every form that an invoice's may take. */
const Numeric = (kind: ValueKind): PropertyDecorator =>
  applyDecorators(
    Transform(({ value }: { value: unknown }) => (value == null ? value : kind.clean(value))),
    ValidateBy({
      name: 'kind',
      validator: {
        validate: (value) => kind.accepts(value),
        defaultMessage: () => `$property must be ${kind.expected}`,
      },
    }),
  );

export class RateAmountDto {
  @ApiProperty({ description: 'The VAT rate, in percent.', example: '20' })
  @Numeric(Kind.percent)
  readonly rate!: string;

  @ApiProperty({ description: 'Including VAT.', example: '120.00' })
  @Numeric(Kind.amount)
  readonly amount!: string;
}

export class NewPayment {
  @ApiPropertyOptional({
    description:
      "Including VAT, in the invoice's currency, and negative for money paid out. All that is due, if left out.",
    example: '120.00',
  })
  @IsOptional()
  @Numeric(Kind.amount)
  readonly amount?: string;

  @CalendarDay('The day on which the money arrived. Today in UTC, if left out.') readonly date?: string;

  @ApiPropertyOptional({ description: 'Your id for the payment, which makes the call safe to repeat.' })
  @IsOptional()
  @IsLabel()
  readonly reference?: string;

  @ApiPropertyOptional({
    type: [RateAmountDto],
    description: 'Your own split, in place of a proportional one.',
  })
  @IsOptional()
  @ValidateNested({ each: true })
  @IsObject({ each: true })
  @ArrayMaxSize(MAX_RATES)
  @ArrayNotEmpty()
  @IsArray()
  @Type(() => RateAmountDto)
  readonly by_rate?: RateAmountDto[];
}

export class PaymentDto extends MessageDto {
  @Field('The invoice that it pays.', { format: 'uuid' }) readonly invoice_id!: string;
  @Field('Including VAT. Negative for money paid out.') readonly amount!: string;
  @Field("The invoice's currency.") readonly currency!: string;
  @Field('The day on which the money arrived.', { format: 'date' }) readonly date!: string;
  @Optional('Your id for it.') readonly reference!: string | null;
  @Field('The amount by VAT rate.', { type: [RateAmountDto] }) readonly by_rate!: readonly RateAmountDto[];
}
