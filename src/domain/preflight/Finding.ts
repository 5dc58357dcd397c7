import type { CheckJob, CheckResult } from "../experiment/Job.js"

export type State = CheckJob["state"]
export type Outcome = CheckResult["outcome"]

export interface Run {
  readonly state: State
  readonly outcome: Outcome
  readonly output: string
}

/** What proving a task found. */
export interface Finding {
  /** "invalid" blames the task; "skipped" blames this machine, at this moment. */
  readonly verdict: "ok" | "invalid" | "skipped"
  /** A short key; empty when the task is ok. */
  readonly cause: string
  readonly reason: string
  /** Null for a state that did not run. */
  readonly broken: Outcome | null
  readonly fixed: Outcome | null
  /** The check was seen to fail beside another and to pass alone. */
  readonly exclusive: boolean
}

export const proven: Finding = {
  verdict: "ok",
  cause: "",
  reason: "",
  broken: "fail",
  fixed: "pass",
  exclusive: false,
}

export const flaky = { cause: "flaky", reason: "the check is flaky: it both passed and failed on the same code" }

/** A finding made before any check ran. */
export const unproven = (verdict: "invalid" | "skipped", cause: string, reason: string): Finding => ({
  verdict,
  cause,
  reason,
  broken: null,
  fixed: null,
  exclusive: false,
})

export const lastWords = (output: string): string =>
  output.trim().split("\n").slice(-3).join(" | ").replace(/\s+/g, " ").slice(-300) || "no output"

/** Before the fix, a check may be unable to run for want of a program that the fix adds. */
export const asExpected = ({ state, outcome }: Run): boolean =>
  state === "broken" ? outcome === "fail" || outcome === "cannot_run" : outcome === "pass"

/** The finding that a task's runs support. The first fault in this order decides. */
export const conclude = (runs: ReadonlyArray<Run>): Finding => {
  const first = (state: State, outcome: Outcome) => runs.find((run) => run.state === state && run.outcome === outcome)
  const fault = (state: State) => runs.find((run) => run.state === state && !asExpected(run))
  const shown = (state: State) => (fault(state) ?? runs.find((run) => run.state === state))?.outcome ?? null
  const states = { broken: shown("broken"), fixed: shown("fixed"), exclusive: false }
  const invalid = (cause: string, reason: string): Finding => ({ verdict: "invalid", cause, reason, ...states })
  const skipped = (cause: string, reason: string): Finding => ({ verdict: "skipped", cause, reason, ...states })
  const varies = (state: State) => first(state, "pass") && first(state, "fail")

  if (runs.some((run) => run.outcome === "not_ready"))
    return unproven("skipped", "not_ready", "environment not ready: precondition.sh failed")
  if (varies("broken") || varies("fixed")) return invalid(flaky.cause, flaky.reason)
  if (first("broken", "pass")) return invalid("passes_when_broken", "the check passes before the fix")

  const fixed = fault("fixed")
  if (fixed?.outcome === "patch_rejected")
    return invalid("patch_rejected", `fix.patch does not apply to base_sha: ${lastWords(fixed.output)}`)
  if (fixed?.outcome === "cannot_run") return skipped("cannot_run", `the check cannot run: ${lastWords(fixed.output)}`)
  if (fixed?.outcome === "timeout")
    return skipped("timeout", "the check timed out; narrow it, or raise measurement.check_timeout_s")
  if (fixed) return invalid("fails_when_fixed", `the check fails after the fix: ${lastWords(fixed.output)}`)
  if (fault("broken")) return invalid("hangs", "the check hangs before the fix; give its test a time limit of its own")
  if (fault("fixed_without_tests")) {
    return invalid(
      "needs_own_tests",
      "the check needs the fix's own test code; copy that test into the task folder and run the copy",
    )
  }
  return { ...proven, ...states }
}
