import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { choosesFiles } from "../../domain/mining/Runner.js"
import { testsFor } from "../../domain/mining/selectTests.js"
import { isCircumstantial, type Skip, skip } from "../../domain/mining/Skip.js"
import { lastWords } from "../../domain/preflight/Finding.js"
import type { ProofMemory } from "../preflight/proofMemory.js"
import type { Prospect } from "./readCommit.js"
import { type Trial, trialRuns, type Way } from "./trialRuns.js"

export interface WayOptions {
  /** How many test files to run beside those that the commit changes. */
  readonly neighbours: number
  /** Try the tools on PATH before an install, since that is what worked last. */
  readonly pathFirst: boolean
}

type Outcome = Either.Either<Trial, Skip>

/** The first outcome that is a task or the commit's own fault, or else the first of all. */
const firstConclusive = <A, E, R>(choices: ReadonlyArray<A>, attempt: (choice: A) => Effect.Effect<Outcome, E, R>) =>
  Effect.gen(function* () {
    let first: Outcome | undefined
    for (const choice of choices) {
      const outcome = yield* attempt(choice)
      if (Either.isRight(outcome) || !isCircumstantial(outcome.left)) return outcome
      first ??= outcome
    }
    return first ?? Either.left(skip("unknown_runner"))
  })

/** Neighbours that cannot run here must not cost the task the others, so the farther half is left out until the rest do. */
const widestTrial = Effect.fnUntraced(function* (
  memory: ProofMemory,
  prospect: Prospect,
  way: Omit<Way, "tests">,
  neighbours: number,
) {
  const tests = testsFor(way.runner, prospect.tests)
  const changed = new Set(prospect.candidate.commit.paths)
  const own = choosesFiles(way.runner) ? Math.max(1, tests.filter((test) => changed.has(test)).length) : tests.length
  const most = Math.max(0, Math.min(neighbours, tests.length - own))
  const trialWith = (count: number) => trialRuns(memory, prospect, { ...way, tests: tests.slice(0, own + count) })

  const widest = yield* firstConclusive([...new Set([most, 0])], trialWith)
  if (Either.isLeft(widest) || widest.right.way.tests.length > own) return widest
  for (let count = most >> 1; count > 0; count >>= 1) {
    const outcome = yield* trialWith(count)
    if (Either.isRight(outcome)) return outcome
  }
  return widest
})

/** Finds a way in which the commit's tests prove a task: each likely runner, with as many neighbours as will run. */
export const findWay = Effect.fn("findWay")(function* (memory: ProofMemory, prospect: Prospect, options: WayOptions) {
  const attempt = (install: boolean) =>
    firstConclusive(prospect.runners, (runner) =>
      widestTrial(memory, prospect, { runner, install }, options.neighbours),
    ).pipe(
      Effect.catchIf(
        (error) => error._tag === "WorkspaceFailed" && "step" in error && error.step !== "isolation",
        (error): Effect.Effect<Outcome> => {
          const cause = "step" in error && error.step === "setup" ? "install_failed" : "cannot_run"
          return Effect.succeed(Either.left(skip(cause, lastWords(error.message))))
        },
      ),
    )

  // An install step that the user wrote is never second-guessed.
  if (memory.job.conditions.environment.setup !== "auto") return yield* attempt(true)
  if (options.pathFirst) return yield* firstConclusive([false, true], attempt)
  const installed = yield* attempt(true)
  if (Either.isRight(installed) || installed.left.cause !== "install_failed") return installed
  const onPath = yield* attempt(false)
  return Either.isLeft(onPath) && isCircumstantial(onPath.left) ? installed : onPath
})
