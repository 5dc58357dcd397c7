import * as Effect from "effect/Effect"
import * as Mailbox from "effect/Mailbox"
import * as Stream from "effect/Stream"
import { Progress, type ProgressEvent } from "./ports/Progress.js"

/** A program's progress as it happens, then its result. Ending the stream early interrupts the program. */
export const streamProgress = <A, E, R>(
  program: Effect.Effect<A, E, R>,
): Stream.Stream<ProgressEvent | { readonly _tag: "Done"; readonly value: A }, E, R> =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const events = yield* Mailbox.make<ProgressEvent | { readonly _tag: "Done"; readonly value: A }, E>()
      yield* program.pipe(
        Effect.provideService(Progress, { report: (event) => Effect.asVoid(events.offer(event)) }),
        Effect.flatMap((value) => events.offer({ _tag: "Done", value })),
        Mailbox.into(events),
        Effect.interruptible,
        Effect.forkScoped,
      )
      return Mailbox.toStream(events)
    }),
  )
