import type { Rail } from '#rail-sdk';
import { ksef } from '#rails/pl-ksef';

export const BUILT_IN_RAILS: readonly Rail[] = [ksef];
