import type { Model } from '#rail-sdk';
import { extension } from './extension';
import { readFa3 } from './read-invoice';
import { writeFa3 } from './write-invoice';

export const model: Model = {
  extension,
  standInId: '5265877635-20250826-0100001AF629-AF',
  render: writeFa3,
  read: readFa3,
};
