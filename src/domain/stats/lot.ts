const scramble = (value: number): number => {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b)
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35)
  return (twice ^ (twice >>> 16)) >>> 0
}

/** The `index`th number on [0, 1) of a seed's stream. It keeps no state, so a replay draws the same lots. */
export const lot = (seed: number, index: number): number =>
  scramble(scramble(seed) + scramble(Math.imul(index + 1, 0x9e3779b9))) / 2 ** 32

/** A seeded order. It draws on the stream's negative indices, which leaves the others free for lots. */
export const shuffled = <A>(items: ReadonlyArray<A>, seed: number): ReadonlyArray<A> =>
  items
    .map((item, index) => ({ item, key: lot(seed, -2 - index) }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item)
