import { z } from 'zod';
import type { SimulatorHost, Table } from '#rail-sdk';
import { BadRequest } from './errors';
import { newReference, vatNumber } from './identifiers';
import { ENCRYPTION, type Cipher, type Keyring } from './keyring';
import { nipOf, type Login } from './logins';
import type { Register } from './register';
import type { Verdict } from './statuses';

export const OPENING = z.object({
  formCode: z.object({
    systemCode: z.literal('FA (3)'),
    schemaVersion: z.literal('1-0E'),
    value: z.literal('FA'),
  }),
  encryption: ENCRYPTION,
});

export interface Session extends Pick<Login, 'context' | 'proof'> {
  readonly reference: string;
  readonly kind: 'online' | 'batch';
  /** Undefined when the sender's key could not be decrypted. */
  readonly cipher?: Cipher;
  readonly upoReference: string;
  readonly createdAt: number;
  readonly validUntil: number;
  readonly closedAt?: number;
  /** The status code that ended the whole session. */
  readonly failure?: number;
}

export class Sessions {
  private readonly sessions: Table<Session>;

  constructor(
    private readonly host: SimulatorHost,
    private readonly keys: Keyring,
    private readonly register: Register,
  ) {
    this.sessions = host.table('sessions');
  }

  /** A key that cannot be decrypted does not fail the call: it shows in the status. */
  open(kind: Session['kind'], login: Login, opening: z.infer<typeof OPENING>, lifetimeMs: number): Session {
    const cipher = this.keys.cipherOf(opening.encryption);
    const now = this.host.now().getTime();
    const fault = this.host.faults.take('session_status', { seller: vatNumber(nipOf(login.context)) });
    return this.save({
      reference: newReference(kind === 'online' ? 'SO' : 'SB', now),
      kind,
      context: login.context,
      proof: login.proof,
      cipher,
      upoReference: newReference('EU', now),
      createdAt: now,
      validUntil: now + lifetimeMs,
      failure: fault || !cipher ? Number(fault?.code ?? 415) : undefined,
    });
  }

  save(session: Session): Session {
    this.sessions.set(session.reference, session);
    return session;
  }

  withReference(reference = ''): Session | undefined {
    return this.sessions.get(reference);
  }

  /** Another context's session is as unknown as one that never was. */
  own(login: Login, reference: string | undefined, kind?: Session['kind']): Session {
    const session = this.withReference(reference);
    if (session?.context.value === login.context.value && session.kind === (kind ?? session.kind))
      return session;
    throw new BadRequest(21173, `Sesja o numerze referencyjnym ${reference} nie została znaleziona.`);
  }

  /** Newest first. */
  allOf({ context }: Login): Session[] {
    return [...this.sessions.values()].filter((session) => session.context.value === context.value).reverse();
  }

  assertOpen(session: Session): void {
    const { code } = this.verdictOf(session);
    if (code !== 100) throw new BadRequest(21180, `Status sesji ${code} uniemożliwia wykonanie operacji.`);
  }

  verdictOf(session: Session): Verdict {
    if (session.failure) return { code: session.failure };
    if (session.closedAt === undefined && this.host.now().getTime() < session.validUntil)
      return { code: 100 };
    const invoices = this.register.inSession(session.reference);
    if (invoices.length === 0) return { code: 440, detail: 'Nie przesłano faktur' };
    if (!invoices.every((invoice) => this.register.isReady(invoice))) return { code: 170 };
    return { code: invoices.some(({ verdict }) => verdict.code === 200) ? 200 : 445 };
  }
}
