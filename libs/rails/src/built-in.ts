import type { Rail } from '#rail-sdk';

export const BUILT_IN_RAILS: readonly Rail[] = [];
