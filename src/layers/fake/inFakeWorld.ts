import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import * as Option from "effect/Option"
import * as Random from "effect/Random"
import * as TestClock from "effect/TestClock"
import * as TestContext from "effect/TestContext"
import { CortexFake, type FakeWorld } from "./CortexFake.js"

/** TestClock warns of a hang whenever fibers compute for a few real seconds. */
const withoutWarnings = Logger.withMinimumLogLevel(LogLevel.Error)

/** Moves the test clock to each sleeper in turn, so that waits and backoff take no real time. */
const wakeSleepers = Effect.fnUntraced(function* (fiber: Fiber.Fiber<unknown, unknown>) {
  while (Option.isNone(yield* Fiber.poll(fiber))) {
    // Adjusting by nothing waits until every fiber is asleep.
    yield* TestClock.adjust(0)
    const wakings = [...(yield* TestClock.sleeps())]
    if (wakings.length > 0) yield* TestClock.setTime(Math.min(...wakings))
  }
}, withoutWarnings)

const skippingWaits = <A, E, R>(program: Effect.Effect<A, E, R>) =>
  Effect.gen(function* () {
    const fiber = yield* Effect.fork(program)
    yield* wakeSleepers(fiber)
    return yield* Fiber.join(fiber)
  })

/** Runs a program in a fake world, on TestClock and seeded chance, so that it goes the same way each time. */
export const inFakeWorld =
  (world: FakeWorld, seed: unknown = 1) =>
  <A, E, R>(program: Effect.Effect<A, E, R>) =>
    skippingWaits(Effect.provide(program, CortexFake(world))).pipe(
      Effect.withRandom(Random.make(seed)),
      Effect.provide(TestContext.TestContext),
    )
