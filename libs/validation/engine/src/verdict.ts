import { builtInWarning, type Finding, hasErrors } from '#invoice';
import type { Report } from './examination';
import { HOW_TO_ADD_PACKS, packLabel } from './packs/catalogue';
import type { Routing } from './routing';
import type { Ruling } from './rulebook';

const MAX_FINDINGS = 1000;

/** `valid` only when the official files were all at hand, and nothing is an error. */
export function reportOf(
  routing: Routing | undefined,
  { findings: found, applied = [], missing = [] }: Pick<Ruling, 'findings'> & Partial<Ruling>,
): Report {
  const missingPacks = missing.map(packLabel);
  const findings = errorsFirst(found);
  if (missing.length > 0) {
    const message = `Not checked against the official rules in ${missingPacks.join(', ')}. ${HOW_TO_ADD_PACKS}`;
    findings.push(builtInWarning('rules-missing', '', message));
  }
  const verified = applied.length > 0 && missing.length === 0;
  return {
    route: routing?.rail.route ?? null,
    routeReason: routing?.reason,
    verdict: hasErrors(findings) ? 'invalid' : verified ? 'valid' : 'unverified',
    findings,
    packs: applied.map(({ name, version }) => ({ name, version })),
    missingPacks,
  };
}

function errorsFirst(findings: readonly Finding[]): Finding[] {
  const sorted = findings.toSorted((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
  if (sorted.length <= MAX_FINDINGS) return sorted;
  const message = `${sorted.length - MAX_FINDINGS} more findings are left out.`;
  return [...sorted.slice(0, MAX_FINDINGS), builtInWarning('more-findings', '', message)];
}
