import * as Predicate from "effect/Predicate"
import type { Step } from "../agent/AgentReport.js"
import type { Header } from "../evolve/Header.js"
import type { RolloutRow } from "../evolve/Results.js"

const agentStep = (step: Step, step_id: number) => {
  if (step._tag === "Message") return { step_id, source: "agent", message: step.text }
  const call = `call_${step_id}`
  return {
    step_id,
    source: "agent",
    message: "",
    tool_calls: [
      {
        tool_call_id: call,
        function_name: step.name,
        arguments: Predicate.isRecord(step.input) ? step.input : { input: step.input },
      },
    ],
    observation: { results: [{ source_call_id: call, content: step.output }] },
    extra: { failed: step.failed },
  }
}

export interface Rollout {
  readonly id: string
  readonly header: Header
  readonly row: RolloutRow
  /** Absent when the task has changed since, or is gone. */
  readonly prompt: string | undefined
  readonly steps: ReadonlyArray<Step>
}

/** One rollout as ATIF 1.8. Rows hold one total of tokens, so ATIF's own token counts are left out. */
export const toAtif = ({ id, header, row, prompt, steps }: Rollout) => {
  const opening = prompt === undefined ? [] : [{ step_id: 1, source: "user", message: prompt }]
  const all = [...opening, ...steps.map((step, index) => agentStep(step, opening.length + index + 1))]
  return {
    schema_version: "ATIF-v1.8",
    session_id: id,
    trajectory_id: id,
    agent: {
      name: header.agent?.name ?? "claude",
      version: row.cli_version ?? header.agent?.version ?? "unknown",
      model_name: row.model ?? undefined,
    },
    steps: all,
    final_metrics: { total_cost_usd: row.cost_usd ?? undefined, total_steps: all.length },
    extra: {
      task: row.t,
      arm: row.v,
      run: row.r,
      candidate: header.candidate,
      passed: row.pass === 1,
      valid: row.valid === 1,
      why: row.why,
      ending: row.ending,
      total_tokens: row.tokens,
      skills: row.skills ?? null,
      rules: row.rules ?? null,
    },
  }
}
