import { CircleAlert, CircleCheck, Info, OctagonAlert } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import type { Term, Tone } from '../lib/vocabulary';

export function Badge({ label, tone }: Term): VNode {
  return <span class={`badge ${tone}`}>{label}</span>;
}

const ICONS = { danger: OctagonAlert, warning: CircleAlert, info: Info, good: CircleCheck, neutral: Info };

/** A shape for each tone, so that colour is never the only sign. */
export function ToneIcon({ tone }: { tone: Tone }): VNode {
  const Icon = ICONS[tone];
  return <Icon class={`tone-icon ${tone}`} />;
}

interface NoticeProps {
  readonly tone: Tone;
  readonly title?: string;
  readonly actions?: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function Notice({ tone, title, actions, children }: NoticeProps): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'danger' ? 'alert' : 'status'}>
      <ToneIcon tone={tone} />
      <div class="grow">
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
      {actions && <div class="actions">{actions}</div>}
    </div>
  );
}

export function Chips({ of }: { of: readonly string[] }): VNode {
  return (
    <span class="badges">
      {of.map((name) => (
        <code key={name} class="chip">
          {name}
        </code>
      ))}
    </span>
  );
}
