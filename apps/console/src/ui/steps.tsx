import type { ComponentChildren, VNode } from 'preact';
import { formatInstant } from '../lib/time';
import type { Term } from '../lib/vocabulary';

export interface Step extends Term {
  readonly at: string;
  readonly note?: ComponentChildren;
}

/** What has happened to a document, oldest first. */
export function Steps({ of }: { of: readonly Step[] }): VNode {
  return (
    <ol class="timeline">
      {of.map(({ label, tone, at, note }, index) => (
        <li key={index} class={tone}>
          <div class="row spread">
            <strong>{label}</strong>
            <time class="sub" dateTime={at}>
              {formatInstant(at, 'second')}
            </time>
          </div>
          <span class="sub">{note}</span>
        </li>
      ))}
    </ol>
  );
}
