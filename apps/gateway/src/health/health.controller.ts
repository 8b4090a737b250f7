import { Controller, Get } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty } from '@nestjs/swagger';
import { Public } from '#clients';
import { Database } from '#database';

export class Health {
  @ApiProperty({ enum: ['ok'] })
  readonly status!: 'ok';
}

@Controller('health')
export class HealthController {
  constructor(private readonly database: Database) {}

  @Get('live')
  @Public()
  @ApiOperation({ summary: 'Whether the process answers' })
  @ApiOkResponse({ type: Health })
  getLiveness(): Health {
    return { status: 'ok' };
  }

  @Get('ready')
  @Public()
  @ApiOperation({ summary: 'Whether the process reaches its database' })
  @ApiOkResponse({ type: Health })
  async getReadiness(): Promise<Health> {
    await this.database.clock();
    return { status: 'ok' };
  }
}
