import { ApiProperty } from '@nestjs/swagger';
import { type JsonObject, type Mode, MODES } from '#rail-sdk';

export class InvoiceEventDto {
  @ApiProperty() readonly id!: string;
  @ApiProperty({ example: 'invoice.accepted' }) readonly type!: string;
  @ApiProperty({ enum: MODES }) readonly mode!: Mode;
  @ApiProperty({ format: 'uuid' }) readonly invoice_id!: string;
  @ApiProperty({ type: Object, description: "The invoice's state at that moment." })
  readonly data!: JsonObject;
  @ApiProperty({ format: 'date-time' }) readonly created_at!: string;
}
