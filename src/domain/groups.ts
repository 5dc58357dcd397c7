export const addTo = <A>(groups: Map<string, Array<A>>, key: string, item: A): void => {
  if (!groups.get(key)?.push(item)) groups.set(key, [item])
}

/** `Map.groupBy`, which Node 20 lacks. */
export const groupedBy = <A>(items: Iterable<A>, keyOf: (item: A) => string): ReadonlyMap<string, ReadonlyArray<A>> => {
  const groups = new Map<string, Array<A>>()
  for (const item of items) addTo(groups, keyOf(item), item)
  return groups
}
