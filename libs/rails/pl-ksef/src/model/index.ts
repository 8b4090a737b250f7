import type { Model } from '#rail-sdk';
import { extension } from './extension';
import { readFa3 } from './read-invoice';
import { writeFa3 } from './write-invoice';

export const model: Model = { extension, render: writeFa3, read: readFa3 };
