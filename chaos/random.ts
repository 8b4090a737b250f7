import { createHash } from 'node:crypto';

/** The same choices for the same seed and purpose, whatever other purposes draw meanwhile. */
export function randomFor(seed: number, purpose: string) {
  let draws = 0;
  const next = () =>
    createHash('sha256').update(`${seed} ${purpose} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (least: number, most: number) => least + Math.floor(next() * (most - least + 1));
  return {
    between,
    chance: (probability: number) => next() < probability,
    pick: <Item>(items: readonly Item[]) => items[between(0, items.length - 1)],
    shuffled: <Item>(items: readonly Item[]) =>
      items
        .map((item) => ({ item, place: next() }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}

export type Random = ReturnType<typeof randomFor>;
