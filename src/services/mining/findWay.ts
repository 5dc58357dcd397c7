import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { choosesFiles } from "../../domain/mining/Runner.js"
import { testsFor } from "../../domain/mining/selectTests.js"
import { isCircumstantial, type Skip, skip } from "../../domain/mining/Skip.js"
import { lastWords } from "../../domain/preflight/Finding.js"
import type { ProofMemory } from "../preflight/proofMemory.js"
import type { Prospect } from "./readCommit.js"
import { type Trial, trialRuns } from "./trialRuns.js"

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

/** Finds a way in which the commit's tests prove a task: each likely runner, with neighbouring tests and without. */
export const findWay = Effect.fn("findWay")(function* (memory: ProofMemory, prospect: Prospect, options: WayOptions) {
  const changed = new Set(prospect.candidate.commit.paths)
  const attempt = (install: boolean) =>
    firstConclusive(prospect.runners, (runner) => {
      const tests = testsFor(runner, prospect.tests)
      const own = Math.max(1, tests.filter((test) => changed.has(test)).length)
      const sizes = choosesFiles(runner) ? [own + options.neighbours, own] : [tests.length]
      return firstConclusive([...new Set(sizes.map((size) => Math.min(size, tests.length)))], (size) =>
        trialRuns(memory, prospect, { runner, install, tests: tests.slice(0, size) }),
      )
    }).pipe(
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
