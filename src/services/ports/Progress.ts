import * as Context from "effect/Context"
import * as Effect from "effect/Effect"

export type ProgressEvent =
  | { readonly _tag: "Note"; readonly text: string }
  | {
      readonly _tag: "Rollout"
      readonly task: string
      readonly arm: string
      readonly outcome: "pass" | "fail" | "invalid"
      /** The cause of an invalid one. */
      readonly why: string
      readonly done: number
      /** An upper bound when the policy may stop early. */
      readonly atMost: number
      readonly running: number
      readonly costUsd: number | null
      readonly secondsLeft: number
      readonly worker: string | undefined
    }

/** Where programs say what they are doing. Silent unless the caller provides one. */
export class Progress extends Context.Reference<Progress>()("cortex/Progress", {
  defaultValue: () => ({ report: (_event: ProgressEvent): Effect.Effect<void> => Effect.void }),
}) {}

export const report = (event: ProgressEvent): Effect.Effect<void> =>
  Effect.flatMap(Progress, (progress) => progress.report(event))

export const note = (text: string): Effect.Effect<void> => report({ _tag: "Note", text })
