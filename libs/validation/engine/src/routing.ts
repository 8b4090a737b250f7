import type { Rail } from '#rail-sdk';
import type { XmlElement } from '#xml';
import type { Refusal } from './examination';

export class Refused extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.detail);
  }
}

export function namedRail(rails: readonly Rail[], typed: string): Rail {
  const rail = rails.find(({ route }) => route === typed.trim().toUpperCase());
  if (!rail) throw noRoute('There is no such route.', rails);
  return rail;
}

export function railFor(rails: readonly Rail[], root: XmlElement): Rail {
  const [only, ...others] = rails.filter(({ format }) => format.accepts(root));
  if (!only) throw noRoute(`No route takes <${root.name}> in the namespace "${root.namespace}".`, rails);
  if (others.length > 0) throw noRoute('Several routes take this document.', [only, ...others]);
  return only;
}

export function checkOptions({ route, format }: Rail, options: Readonly<Record<string, string>>): void {
  const known = format.options?.map(({ name }) => name) ?? [];
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const offer = known.length > 0 ? `Its options are: ${known.join(', ')}.` : 'It has none.';
  throw new Refused({
    status: 400,
    slug: 'invalid-request',
    detail: `${route} has no option "${unknown}". ${offer}`,
  });
}

function noRoute(cause: string, rails: readonly Rail[]): Refused {
  const choices = rails.map(({ route }) => route);
  const detail = `${cause} Give "route" as one of: ${choices.join(', ')}.`;
  return new Refused({ status: 422, slug: 'no-route', detail, members: { choices } });
}
