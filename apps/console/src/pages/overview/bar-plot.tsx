import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import { formatCount, sum } from '../../lib/format';

export interface Series {
  readonly name: string;
  readonly colour: 'danger' | 'accent' | 'soft' | 'good';
}

export interface Bar {
  /** Under the bar, where there is room for one. */
  readonly tick?: string;
  readonly name: string;
  /** One for each series, from the bottom up. */
  readonly values: readonly number[];
  /** Tints the space behind a bar that is not empty. */
  readonly zone?: 'danger' | 'warning';
  readonly href?: string;
}

const STEPS = 4;
const SHORT = new Intl.NumberFormat('en', { notation: 'compact' });

/** A round step whose multiples leave room above the highest bar for its label. */
function stepFor(highest: number): number {
  const least = Math.max(1, (highest * 1.1) / STEPS);
  const magnitude = 10 ** Math.floor(Math.log10(least));
  return (
    [1, 1.5, 2, 2.5, 3, 4, 5]
      .map((factor) => factor * magnitude)
      .find((step) => step >= least && Number.isInteger(step)) ?? 10 * magnitude
  );
}

export function Legend({ series }: { series: readonly Series[] }): VNode {
  return (
    <ul class="legend">
      {series.map(({ name, colour }) => (
        <li key={name}>
          <i data-colour={colour} />
          {name}
        </li>
      ))}
    </ul>
  );
}

interface BarPlotProps {
  readonly series: readonly Series[];
  readonly bars: readonly Bar[];
  /** For many narrow bars, which have no room for their totals. */
  readonly dense?: boolean;
}

/** Stacked bars. A single invoice among thousands still gets a visible sliver. */
export function BarPlot({ series, bars, dense }: BarPlotProps): VNode {
  const step = stepFor(Math.max(...bars.map(({ values }) => sum(values))));
  return (
    <div class="plot" data-dense={dense}>
      <div class="plot-grid" aria-hidden="true">
        {Array.from({ length: STEPS + 1 }, (_, line) => (
          <div key={line}>
            <span>{SHORT.format(line * step)}</span>
          </div>
        ))}
      </div>
      {bars.map(({ tick, name, values, zone, href }) => {
        const total = sum(values);
        const parts = series
          .map((part, index) => ({ ...part, value: values[index] ?? 0 }))
          .filter(({ value }) => value > 0);
        const words = `${name}: ${parts.map((part) => `${formatCount(part.value)} ${part.name.toLowerCase()}`).join(', ') || 'none'}`;
        const frame = {
          class: 'bar',
          title: words,
          'data-zone': total > 0 ? zone : undefined,
        };
        const content = (
          <>
            {parts.map(({ colour, value }) => (
              <i key={colour} data-colour={colour} style={{ height: `${(100 * value) / (STEPS * step)}%` }} />
            ))}
            {total > 0 && !dense && <b aria-hidden="true">{SHORT.format(total)}</b>}
            <span class="tick" aria-hidden="true">
              {tick}
            </span>
            <span class="unseen">{words}</span>
          </>
        );
        return href && total > 0 ? (
          <Link key={name} href={href} {...frame}>
            {content}
          </Link>
        ) : (
          <div key={name} {...frame}>
            {content}
          </div>
        );
      })}
    </div>
  );
}
