import type { CapGroup, Caps } from '#rail-sdk';

const uncounted = (per: CapGroup['per']): CapGroup => ({ windows: [], per });

/** None is published, so nothing is counted. A 429 pauses one host, or one seller's hosted provider. */
export const caps: Caps = {
  source: 'https://docs.peppol.eu/edelivery/',
  checkedOn: '2026-12-31',
  groups: { send: uncounted('gateway'), directory: uncounted('gateway'), provider: uncounted('lane') },
};
