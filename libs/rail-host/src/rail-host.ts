import { Injectable, Logger } from '@nestjs/common';
import { SandboxAddress, Settings, Time } from '#kernel';
import { Outbound } from '#outbound';
import { Quota } from '#quota';
import type { Interruption, Limits, Mode, Rail, RailContext, Refused, RouteContext } from '#rail-sdk';
import { Breakers } from './breakers';
import { CallLog } from './call-log';
import { type Caller, Counters } from './counters';
import { Operation, type OperationServices, type OperationTerms } from './operation';
import { ReportedLimits } from './reported-limits';
import { Stores } from './stores';

export interface LaneOwner {
  readonly clientId: string;
  readonly mode: Mode;
  readonly seller: string;
}

export interface LoadedCredential {
  readonly id: string;
  readonly credential: unknown;
}

export interface LaneCounters {
  readonly counters: Counters;
  readonly account: string;
  readonly reportedAt: Date | undefined;
}

/** A rail, ready to act for one lane. */
export interface HostedLane {
  readonly counters: Counters;
  /** A context for one step. Its `http` also tells the breakers how the step ended. */
  begin(terms: OperationTerms): RailContext<unknown> & { readonly http: Operation };
}

/** Builds the contexts through which a rail reaches the world. */
@Injectable()
export class RailHost {
  private readonly logger = new Logger('Rail');
  private readonly services: OperationServices;

  constructor(
    private readonly settings: Settings,
    private readonly sandbox: SandboxAddress,
    private readonly stores: Stores,
    private readonly reportedLimits: ReportedLimits,
    quota: Quota,
    breakers: Breakers,
    outbound: Outbound,
    calls: CallLog,
    time: Time,
  ) {
    this.services = { quota, breakers, outbound, calls, time };
  }

  /** For work that belongs to no seller. */
  forRoute(rail: Rail, caller: Caller, terms: OperationTerms): RouteContext & { readonly http: Operation } {
    return this.context(rail, caller.mode, new Counters(rail, caller, this.settings.values), terms);
  }

  /** The counters that a lane spends, under the caps in force. Without a credential, the account is the seller. */
  async countersOf(
    rail: Rail,
    { clientId, mode, seller }: LaneOwner,
    credential: unknown,
  ): Promise<LaneCounters> {
    const account =
      (credential === undefined ? undefined : rail.credential.account?.(credential, seller)) ?? seller;
    const report = await this.reportedLimits.find(rail.route, mode, account);
    const counters = new Counters(
      rail,
      { mode, clientId, seller, account },
      this.settings.values,
      report?.groups,
    );
    return { counters, account, reportedAt: report?.reportedAt };
  }

  async forLane(rail: Rail, owner: LaneOwner, { id, credential }: LoadedCredential): Promise<HostedLane> {
    const { quota } = this.services;
    const { clientId, mode, seller } = owner;
    const inForce = await this.countersOf(rail, owner, credential);
    const { counters, account } = inForce;
    let { reportedAt } = inForce;
    const store = this.stores.of({ scope: id, clientId });
    const limits: Limits = {
      get reportedAt() {
        return reportedAt;
      },
      report: async (groups) => {
        ({ reportedAt } = await this.reportedLimits.save(rail.route, mode, account, groups));
        counters.reported = groups;
      },
      room: async (group) => {
        const { calls, retryAt, paused } = await quota.room(counters.spentBy(group));
        return { calls, at: retryAt, paused };
      },
    };
    return {
      counters,
      begin: (terms) => ({ ...this.context(rail, mode, counters, terms), seller, credential, store, limits }),
    };
  }

  /** Tries a credential against its rail. One that the rail cannot try passes. */
  async verify(
    rail: Rail,
    owner: LaneOwner,
    loaded: LoadedCredential,
  ): Promise<{ readonly kind: 'verified' } | Refused | Interruption> {
    const lane = await this.forLane(rail, owner, loaded);
    return (await rail.credential.verify?.(lane.begin({ breaker: 'ignore' }))) ?? { kind: 'verified' };
  }

  private context(
    rail: Rail,
    mode: Mode,
    counters: Counters,
    terms: OperationTerms,
  ): RouteContext & { readonly http: Operation } {
    const { route } = rail;
    return {
      mode,
      // Without a sandbox the address leads nowhere, and the call's failure says what to set.
      sandboxUrl: `${(this.sandbox.url ?? 'http://sandbox.invalid').replace(/\/$/, '')}/${route.toLowerCase()}`,
      http: new Operation(this.services, route, mode, counters, terms),
      shared: this.stores.of({ scope: `${route}|${mode}` }),
      now: () => this.services.time.now(),
      warn: (message, fields) => this.logger.warn({ ...fields, route, mode }, message),
    };
  }
}
