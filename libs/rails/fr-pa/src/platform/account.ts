import type { RailContext } from '#rail-sdk';

/** A company's account at its platform. */
export interface Account {
  readonly tokenUrl: string;
  /** Both without `/v1`. */
  readonly flowUrl: string;
  readonly directoryUrl?: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly secretIn: 'basic' | 'form';
  readonly scope?: string;
  readonly organizationId?: string;
  /** Names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly trackBy: 'id' | 'number';
}

export type PlatformContext = RailContext<Account>;

export type Addresses = Pick<Account, 'tokenUrl' | 'flowUrl' | 'directoryUrl'>;

/** A sandbox client reaches the simulator, whatever its credential says. */
export function addressesOf({ mode, sandboxUrl, credential }: PlatformContext): Addresses {
  if (mode !== 'sandbox') return credential;
  return {
    tokenUrl: `${sandboxUrl}/oauth/token`,
    flowUrl: `${sandboxUrl}/flow-service`,
    directoryUrl: `${sandboxUrl}/directory-service`,
  };
}
