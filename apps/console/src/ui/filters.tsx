import { SearchX } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useRoutes } from '../api/queries';
import type { UrlFilter } from '../lib/url-filter';
import { type Choices, Input, Select } from './fields';
import { Empty } from './states';

const TYPING_PAUSE_MS = 400;

type Clearable = Pick<UrlFilter<never>, 'isEmpty' | 'clear'>;

interface FilterProps<Name extends string> {
  readonly filter: UrlFilter<Name>;
  readonly name: NoInfer<Name>;
  readonly label: string;
}

export function Filters({ filter, children }: { filter: Clearable; children: ComponentChildren }): VNode {
  return (
    <div class="filters" role="search">
      {children}
      {!filter.isEmpty && (
        <button class="quiet" onClick={filter.clear}>
          Clear
        </button>
      )}
    </div>
  );
}

/** Applies once the typing pauses. */
export function TextFilter<Name extends string>({
  filter,
  name,
  ...input
}: FilterProps<Name> & { type?: 'search' | 'date'; placeholder?: string }): VNode {
  const applied = filter.values[name] ?? '';
  const [typed, setTyped] = useState(applied);
  useEffect(() => setTyped(applied), [applied]);
  useEffect(() => {
    const timer = setTimeout(() => typed !== applied && filter.set(name, typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return <Input {...input} value={typed} onInput={({ currentTarget }) => setTyped(currentTarget.value)} />;
}

export function ChoiceFilter<Name extends string>({
  filter,
  name,
  blank = 'Any',
  ...select
}: FilterProps<Name> & { choices: Choices; blank?: string }): VNode {
  return (
    <Select
      {...select}
      blank={blank}
      value={filter.values[name] ?? ''}
      onChange={(value) => filter.set(name, value)}
    />
  );
}

export const useRouteChoices = (): Choices => useRoutes().map(({ route }) => [route, route]);

export function NoMatch({ filter }: { filter: Clearable }): VNode {
  return (
    <Empty
      icon={SearchX}
      title="Nothing matches"
      action={<button onClick={filter.clear}>Clear the filters</button>}
    >
      Check the spelling, or widen the filters.
    </Empty>
  );
}
