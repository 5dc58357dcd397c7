export const sum = <A>(items: ReadonlyArray<A>, of: (item: A, index: number) => number): number => {
  let total = 0
  for (let index = 0; index < items.length; index++) total += of(items[index] as A, index)
  return total
}

export const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value))

/** The first item with the highest score. */
export const best = <A>(items: ReadonlyArray<A>, score: (item: A) => number): A | undefined => {
  let leader: A | undefined
  let top = -Infinity
  for (const item of items) {
    const value = score(item)
    if (leader === undefined || value > top) [leader, top] = [item, value]
  }
  return leader
}

/** The items that pass the test, or all of them if none does. */
export const preferring = <A>(items: ReadonlyArray<A>, test: (item: A) => boolean): ReadonlyArray<A> =>
  items.some(test) ? items.filter(test) : items

/** `log(exp(a) + exp(b) + ...)` without overflow. */
export const logSum = (logs: ReadonlyArray<number>): number => {
  let top = -Infinity
  for (let index = 0; index < logs.length; index++) top = Math.max(top, logs[index] ?? 0)
  if (top === -Infinity) return top
  let total = 0
  for (let index = 0; index < logs.length; index++) total += Math.exp((logs[index] ?? 0) - top)
  return top + Math.log(total)
}

/** Where in `[low, high]` a condition that holds at `low` stops holding. */
export const boundary = (holds: (value: number) => boolean, low: number, high: number): number => {
  for (let step = 0; step < 40; step++) {
    const middle = (low + high) / 2
    if (holds(middle)) low = middle
    else high = middle
  }
  return low
}
