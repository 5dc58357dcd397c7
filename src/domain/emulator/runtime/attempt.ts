import type { AgentReport } from "../../agent/AgentReport.js"
import { type Attempt, bit } from "../../experiment/Row.js"
import type { Bundle } from "../../files/Bundle.js"
import { evidenceOf } from "../../grading/evidence.js"
import { judgeEnding } from "../../grading/outcome.js"
import { maskValue } from "../../secrets/mask.js"
import type { Change } from "../../workspace/Change.js"
import { fingerprintBytes } from "../fingerprint.js"
import { describeFinding, type Finding, findingIn } from "../Stop.js"
import { type AccessProof, inventoryOfActor, isProved } from "./access.js"
import { endWith, type Episode } from "./Episode.js"
import { diffStates, evaluate } from "./evaluate.js"
import {
  type Cost,
  evidenceNames,
  invalidEnvironment,
  isValid,
  type Judgment,
  notCounted,
  type RunResult,
  unknownCost,
} from "./Run.js"

/** All that is known once an actor has finished. */
export interface Performed {
  readonly episode: Episode
  readonly report: AgentReport
  readonly packet: string
  /** The files that the actor had. */
  readonly given: Bundle
  readonly access: AccessProof
  readonly worldFingerprint: string | null
  /** Whether a failure of the runner may be a passing one. */
  readonly retriable: boolean
  readonly secrets: ReadonlyArray<string>
  readonly graded?: {
    readonly changes: ReadonlyArray<Change>
    readonly commands: ReadonlyMap<string, boolean>
    readonly account: string
  }
  readonly fault?: Finding
}

const runnerFault = ({ report }: Performed) => {
  const outcome = judgeEnding(report, { overloaded: false, seen: undefined })
  return outcome?.why ? outcome : undefined
}

/** Whether the actor itself brought the run to its end. */
export const concluded = (performed: Performed): boolean => runnerFault(performed) === undefined

const costOf = ({ tokens, costUsd, secs }: AgentReport): Cost => ({
  tokens,
  cost_usd: costUsd,
  latency_ms: Math.round(secs * 1000),
})

/** Ends an episode that the actor left open. */
const closed = ({ episode, report }: Performed): Episode => {
  if (report.ending === "timeout") return endWith(episode, "timeout", "timeout")
  if (report.ending === "limit") return endWith(episode, "step_limit", "max_steps")
  if (episode.bound.world?.repository) return endWith(episode, "terminal_state")
  return endWith(episode, "decision_emitted", episode.events.length === 0 ? "output_schema" : undefined)
}

const judge = (performed: Performed): Judgment => {
  const { episode, report, graded, fault } = performed
  const at = findingIn(episode.bound.ref)
  if (!concluded(performed))
    return notCounted(
      "runtime_error",
      "runner_error",
      at("insufficient_evidence", "actor", `the runner failed: ${report.detail}`),
    )
  if (fault) return invalidEnvironment(fault)
  if (
    episode.bound.world?.repository === undefined &&
    report.steps.some((step) => step._tag === "Tool" && !step.failed)
  )
    return invalidEnvironment(
      at("invalid_environment", "environment.effects", "the agent ran a tool, though it was to have none"),
    )
  const files = graded && { changed_files: graded.changes.map(({ path }) => path), commands: graded.commands }
  return evaluate(closed(performed), { cost: costOf(report), ...files })
}

const resultOf = (judgment: Judgment): RunResult => ({
  ...judgment,
  pass: bit(judgment.status === "pass"),
  valid: bit(isValid(judgment.status)),
  why: isValid(judgment.status) ? "" : judgment.termination_reason,
  secs: null,
  tokens: null,
  cost_usd: null,
  spent: unknownCost,
  world_fingerprint: null,
  actor_input_fingerprint: null,
  inventory_fingerprint: null,
  access_proved: false,
})

const accountOf = ({ finding, oracle_results }: Judgment) =>
  finding
    ? describeFinding(finding)
    : oracle_results
        .map(({ id, passed }) => `${passed === null ? "unknown" : passed ? "pass" : "FAIL"} ${id}`)
        .join("\n")

/** A run whose actor never started. */
export const unstarted = (judgment: Judgment): Attempt<RunResult> => ({
  result: resultOf(judgment),
  evidence: { "check.txt": accountOf(judgment) },
})

export const attemptOf = (performed: Performed): Attempt<RunResult> => {
  const { episode, report, packet, access, graded, secrets } = performed
  const judgment = maskValue(judge(performed), secrets)
  const inventory = inventoryOfActor(packet, performed.given)
  const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`
  const stateDiff =
    graded?.changes.map(({ path }) => ({ path })) ??
    diffStates(episode.bound.world?.machine?.initial_state ?? null, episode.state)
  return {
    result: {
      ...resultOf(judgment),
      secs: report.secs,
      tokens: report.tokens,
      cost_usd: report.costUsd,
      spent: costOf(report),
      world_fingerprint: performed.worldFingerprint,
      actor_input_fingerprint: fingerprintBytes(packet),
      inventory_fingerprint: inventory.fingerprint,
      access_proved: isProved(access),
    },
    evidence: {
      ...evidenceOf(
        report,
        graded?.changes ?? [],
        [accountOf(judgment), graded?.account ?? ""].join("\n\n").trim(),
        secrets,
      ),
      [evidenceNames.trace]: json(maskValue(episode.events, secrets)),
      [evidenceNames.access]: json({ ...access, inventory: inventory.entries }),
      [evidenceNames.oracles]: json(judgment.oracle_results),
      [evidenceNames.stateDiff]: json(maskValue(stateDiff, secrets)),
    },
    recourse: performed.retriable ? runnerFault(performed)?.recourse : undefined,
  }
}
