import * as Schema from "effect/Schema"
import type { InvalidFile } from "../Refusal.js"

const remedies = {
  invalid_environment: "Correct the file. After a deliberate edit, `cortex emulator seal` rewrites the digests.",
  source_not_found: "Name another source, or restore a file that is missing.",
  source_contaminated: "Use another session, or make the chart observational.",
  attribution_ambiguous: "Name the one action that was wrong, or make the chart observational.",
  historical_leakage: "Remove from the actor's input whatever came after the cut.",
  invalid_cut: "Cut just before the disputed action; for an episode, before the first action.",
  world_not_reconstructable: "Correct the world, then run `cortex emulator implement`.",
  reset_not_repeatable: "Make the reset give the same state every time, then run `cortex emulator implement`.",
  missing_fixture: "Restore the file, or remove the reference to it.",
  unsupported_counterfactual: "Declare the action under environment.support, with its authority.",
  comparison_drift: "After a deliberate edit, `cortex emulator seal` freezes the harnesses again.",
  evaluator_contaminated: "Keep what the actor sees and what the evaluator knows in separate files.",
  holdout_contaminated: "Move the group out of holdout, and replace it with one that nobody has used.",
  oracle_gap: "Add the check, and say who or what backs it.",
  contract_ambiguity: "Decide which of the two rules holds, and remove the other.",
  multiple_factors: "Split the candidate, or declare one factor that covers it under comparison_policy.factors.",
  insufficient_evidence: "Add or confirm charts that can select, with at least two holdout groups.",
}

export type StopReason = keyof typeof remedies
export const StopReason = Schema.Literal(...(Object.keys(remedies) as Array<StopReason>))

/** One reason to stop, and where it lies. */
export const Finding = Schema.Struct({
  reason: StopReason,
  file: Schema.String,
  field: Schema.String,
  detail: Schema.String,
})
export type Finding = typeof Finding.Type

export const findingIn =
  (file: string) =>
  (reason: StopReason, field: string, detail: string): Finding => ({ reason, file, field, detail })

export const describeFinding = ({ reason, file, field, detail }: Finding): string =>
  `${reason}: ${file}${field === "" ? "" : `, ${field}`}: ${detail}`

export const remedyFor = (findings: ReadonlyArray<Finding>): string =>
  [...new Set(findings.map(({ reason }) => remedies[reason]))].join("\n")

export const unreadable = ({ file, problems }: InvalidFile): ReadonlyArray<Finding> =>
  problems.map((problem) => {
    const [, field = "", detail = problem] = /^(?:([\w.]+): )?([^]*)$/.exec(problem) ?? []
    return { reason: "invalid_environment", file, field, detail }
  })

/** Drops the checks that found nothing. */
export const found = (checks: ReadonlyArray<Finding | false | undefined>): ReadonlyArray<Finding> =>
  checks.filter((check) => check !== false && check !== undefined)

const MAX_SHOWN = 10

export class EmulatorStopped extends Schema.TaggedError<EmulatorStopped>()("EmulatorStopped", {
  findings: Schema.Array(Finding),
}) {
  override get message() {
    const more = this.findings.length - MAX_SHOWN
    return [...this.findings.slice(0, MAX_SHOWN).map(describeFinding), ...(more > 0 ? [`and ${more} more`] : [])].join(
      "\n",
    )
  }
  get remedy() {
    return remedyFor(this.findings)
  }
}

export const stop = (reason: StopReason, file: string, field: string, detail: string): EmulatorStopped =>
  new EmulatorStopped({ findings: [{ reason, file, field, detail }] })
