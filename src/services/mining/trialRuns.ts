import { posix } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { CheckResult } from "../../domain/experiment/Job.js"
import { textFile } from "../../domain/files/Bundle.js"
import { agentCommandsOf, checkScript, installHidden, storeHidden } from "../../domain/mining/checkScript.js"
import { expectTests } from "../../domain/mining/expectTests.js"
import { mayCompile, type Runner } from "../../domain/mining/Runner.js"
import { testsShowing } from "../../domain/mining/selectTests.js"
import { type Skip, skip } from "../../domain/mining/Skip.js"
import { lastWords, type State } from "../../domain/preflight/Finding.js"
import { expectationsFile } from "../../domain/tasks/Expectations.js"
import { joinPatches } from "../../domain/tasks/patch.js"
import type { Task } from "../../domain/tasks/Task.js"
import { taskYaml } from "../../domain/tasks/taskYaml.js"
import { parseReport, type TestResults } from "../../domain/tasks/testReport.js"
import { Executor } from "../ports/Executor.js"
import type { ProofMemory } from "../preflight/proofMemory.js"
import { readReporter } from "../tasks/readReporter.js"
import type { Prospect } from "./readCommit.js"

/** One way to run a commit's tests. */
export interface Way {
  readonly runner: Runner
  /** False runs them on the tools on PATH. */
  readonly install: boolean
  readonly tests: ReadonlyArray<string>
}

export interface Trial {
  /** Complete but for its prompt. */
  readonly task: Task
  readonly way: Way
  readonly failToPass: ReadonlyArray<string>
  readonly passToPass: ReadonlyArray<string>
  /** Every run agreed, two of them at the same moment, which is all that preflight would ask. */
  readonly steady: boolean
}

const draftOf = Effect.fnUntraced(function* (
  { candidate, change, hidden }: Prospect,
  way: Way,
  tests: ReadonlyArray<string>,
) {
  const files = [
    textFile("task.yaml", taskYaml({ setup: way.install ? undefined : "none" })),
    { path: "fix.patch", executable: false, content: joinPatches(change.fix) },
    checkScript(way.runner, installHidden(hidden), tests),
    ...storeHidden(hidden),
    ...(yield* readReporter(way.runner)),
  ]
  const id = candidate.commit.sha.slice(0, 7)
  return { id, title: "", baseSha: candidate.base, prompt: "", exclusive: null, holdout: false, files } satisfies Task
})

/** The state that a rollout is graded in. */
const afterFix = "fixed_without_tests"

const fault = (...why: Parameters<typeof skip>): Either.Either<Trial, Skip> => Either.left(skip(...why))

const stopped = ({ outcome, output }: CheckResult) => {
  if (outcome === "timeout") return fault("timeout")
  if (outcome === "patch_rejected") return fault("unproven", lastWords(output))
  return outcome === "cannot_run" ? fault("cannot_run", lastWords(output)) : undefined
}

type Runs = ReadonlyArray<{ readonly tests: TestResults }>
const compare = (broken: Runs, fixed: Runs) =>
  expectTests(
    broken.map((run) => run.tests),
    fixed.map((run) => run.tests),
  )

/** Runs the tests twice on each side of the fix, in the workspaces of a rollout, and learns which ones to expect. */
export const trialRuns = Effect.fn("trialRuns")(function* (memory: ProofMemory, prospect: Prospect, way: Way) {
  const executor = yield* Executor
  const { runner } = way
  const { conditions } = memory.job
  const fromFolder = (tests: ReadonlyArray<string>) =>
    tests.map((test) => posix.relative(`/${runner.folder}`, `/${test}`))
  const files = fromFolder(way.tests)
  const draft = yield* draftOf(prospect, way, files)
  const check = (state: State, task = draft, check_timeout_s = conditions.check_timeout_s) =>
    executor
      .check({ ...memory.job, conditions: { ...conditions, check_timeout_s }, task, state })
      .pipe(Effect.map((result) => ({ ...result, tests: parseReport(runner.name, result.report, files) })))

  // Most commits that give no task show it in their own tests, and a fix for a hang would use up the whole limit.
  const edited = prospect.change.tests.flatMap(({ change, path }) => (change === "delete" ? [] : [path]))
  const own = yield* draftOf(prospect, way, fromFolder(testsShowing(runner, way.tests, edited)))
  const glance = yield* check("broken", own, conditions.check_timeout_s / (mayCompile(runner) ? 1 : 4))
  const glanceFault = glance.outcome === "timeout" && !mayCompile(runner) ? fault("too_slow") : stopped(glance)
  if (glanceFault) return glanceFault
  const byExitStatus = (run: typeof glance) => runner.name === "command" && run.tests.size === 0
  const failed = [...glance.tests.values()].includes("fail")
  if (glance.outcome === "pass" && !failed && (glance.tests.size > 0 || byExitStatus(glance)))
    return fault("already_passing")

  const pair = yield* Effect.all([check(afterFix), check(afterFix)], { concurrency: 2 })
  const agreed = pair[0].outcome === pair[1].outcome && compare([glance], pair).unsteady.length === 0
  // The two may have met over a port or a file, which says nothing against their tests.
  const fixed = agreed ? pair : yield* Effect.all([check(afterFix), check(afterFix)])
  const fixedFault = stopped(fixed[0]) ?? stopped(fixed[1])
  if (fixedFault) return fixedFault
  if (byExitStatus(fixed[0]) && fixed[0].outcome === "pass")
    return Either.right<Trial>({ task: draft, way, failToPass: [], passToPass: [], steady: false })
  const failsWhenFixed = fault("cannot_run", `they fail after the fix too: ${lastWords(fixed[0].output)}`)
  if (![...fixed[0].tests.values()].includes("pass")) return failsWhenFixed

  const broken = yield* check("broken")
  const brokenFault = stopped(broken)
  if (brokenFault) return brokenFault
  const repeated = { tests: new Map([...broken.tests, ...glance.tests]) }
  const { failToPass, passToPass, unsteady } = compare([broken, repeated], fixed)
  if (failToPass.length === 0) {
    if (unsteady.length > 0) return fault("flaky", unsteady[0])
    return fixed[0].outcome === "pass" ? fault("already_passing") : failsWhenFixed
  }
  const expectations = expectationsFile({
    runner: runner.name,
    test_commands: agentCommandsOf(runner),
    files,
    fail_to_pass: failToPass,
    pass_to_pass: passToPass,
  })
  const task = { ...draft, files: [...draft.files, expectations] }
  return Either.right<Trial>({ task, way, failToPass, passToPass, steady: agreed && unsteady.length === 0 })
})
