import * as Effect from "effect/Effect"

/** Gives a function that runs each keyed effect until it has succeeded once. Callers with one key take turns. */
export const remembering = () => {
  const slots = new Map<string, { readonly turn: Effect.Semaphore; known?: { readonly value: unknown } }>()
  return <A, E, R>(key: ReadonlyArray<unknown>, find: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
    Effect.suspend(() => {
      const name = JSON.stringify(key)
      const slot = slots.get(name) ?? { turn: Effect.unsafeMakeSemaphore(1) }
      slots.set(name, slot)
      const recall = Effect.suspend(() =>
        slot.known === undefined
          ? Effect.tap(find, (value) => void (slot.known = { value }))
          : Effect.succeed(slot.known.value as A),
      )
      return slot.known === undefined ? slot.turn.withPermits(1)(recall) : recall
    })
}
