import * as Schema from "effect/Schema"
import { count } from "../wording.js"
import { describeSkip, type Skip, type SkipCause } from "./Skip.js"

export class NothingMined extends Schema.TaggedError<NothingMined>()("NothingMined", {
  cause: Schema.String,
  problem: Schema.String,
  remedy: Schema.String,
}) {
  override get message() {
    return `No task could be mined: ${this.problem}.`
  }
}

const remedies: Partial<Record<SkipCause, string>> = {
  unknown_runner: 'Name the test command, as in `cortex mine --command "npx tap {tests}"` or `--command "make test"`.',
  install_failed:
    "Set environment.setup in .evolve/config.yaml to a command that installs the dependencies, or to none to use the tools on PATH.",
  cannot_run:
    "Install the test runner, set environment.setup in .evolve/config.yaml to a command that does, or name the test command with --command.",
  timeout: "Raise measurement.check_timeout_s in .evolve/config.yaml.",
  too_slow: "Raise measurement.check_timeout_s in .evolve/config.yaml.",
  no_prompt: "Let the agent write the prompts with --describe.",
}

export interface Shortfall {
  readonly cause: string
  readonly problem: string
  readonly remedy: string
}

/** Why a history gave fewer tasks than were asked for. `tried` holds the skips of its candidates. */
export const explainShortfall = (scanned: number, tried: ReadonlyArray<Skip>, shallow: boolean): Shortfall => {
  const fixable = tried.filter(({ cause }) => cause in remedies)
  const share = ({ cause }: Skip) => fixable.filter((other) => other.cause === cause).length
  const commonest = Object.keys(remedies)
    .flatMap((cause) => fixable.find((one) => one.cause === cause) ?? [])
    .toSorted((left, right) => share(right) - share(left))[0]
  if (commonest) {
    return {
      cause: commonest.cause,
      problem: `in ${share(commonest)} of ${count(tried.length, "case")}, the commit ${describeSkip(commonest)}`,
      remedy: remedies[commonest.cause] ?? "",
    }
  }
  if (shallow) {
    return {
      cause: "shallow_clone",
      problem: `this is a shallow clone, with ${count(scanned, "commit")}`,
      remedy: "Fetch the rest with `git fetch --unshallow`.",
    }
  }
  const remedy = "Widen --since or --path, or write a task yourself with `cortex task new`."
  return tried.length === 0
    ? {
        cause: "no_tests",
        problem: `of ${count(scanned, "commit")}, no unmined one changes both source and tests`,
        remedy,
      }
    : { cause: "exhausted", problem: `the history has no further commit that proves a task; --why lists them`, remedy }
}
