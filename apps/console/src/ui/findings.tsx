import type { VNode } from 'preact';
import type { Finding, Schemas } from '../api/types';
import { ToneIcon } from './badge';

const TONES = { error: 'danger', warning: 'warning', info: 'info' } as const;

export function Findings({ of }: { of: readonly Finding[] }): VNode {
  return (
    <ul class="findings">
      {of.map(({ rule, severity, message, path }, index) => (
        <li key={index} class={TONES[severity]}>
          <ToneIcon tone={TONES[severity]} />
          <div class="grow">
            <strong>{rule}</strong> {message}
            <span class="sub">
              {severity} {path && <code>at {path}</code>}
            </span>
          </div>
        </li>
      ))}
    </ul>
  );
}

/** What a rail said went wrong. */
export function Trouble({ error }: { error: Schemas['Trouble'] | null }): VNode | null {
  return (
    error && (
      <div class="trouble">
        <code class="chip">{error.code}</code> {error.message}
      </div>
    )
  );
}
