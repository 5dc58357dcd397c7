import { join } from "node:path"
import * as Effect from "effect/Effect"
import { logRef } from "../../domain/emulator/report/executions.js"
import { judgeQuestion, preferenceOf } from "../../domain/emulator/report/residualJudge.js"
import { renderPacket } from "../../domain/emulator/runtime/packet.js"
import type { RunRow } from "../../domain/emulator/runtime/Run.js"
import type { Plan } from "../../domain/emulator/verdict/Plan.js"
import type { Comparison } from "../../domain/emulator/verdict/recommend.js"
import { knownSecrets, maskValue } from "../../domain/secrets/mask.js"
import { Agent } from "../ports/Agent.js"
import { Host } from "../ports/Host.js"
import { note } from "../ports/Progress.js"
import { converse } from "./actors.js"
import { jsonText, writeInto } from "./folder.js"
import { preferenceRef, readPreference, readTrace } from "./records.js"
import { openRoom } from "./room.js"
import { conditionsFor, type Setting } from "./Setting.js"

/** One question in a room of its own. Nothing when the judge could not answer. */
const ask = Effect.fnUntraced(
  function* (setting: Setting, question: string) {
    const { actor, comparison_policy } = setting.atlas.contract
    const judge = comparison_policy.residual_judge ?? (actor?.kind === "command" ? undefined : actor)
    const conditions = conditionsFor(setting, judge)
    const timeoutMs = conditions.rollout_timeout_s * 1000
    const box = yield* openRoom(setting, [], { network: judge?.kind !== "command" })
    const harness = { owns: [], files: [], model: setting.settings.baseline.model }
    const report = yield* judge?.kind === "command"
      ? Effect.map(
          converse(box, setting, judge, { opening: { input: question }, hear: () => undefined, timeoutMs }),
          (run) => ({ ...run, claim: run.transcript }),
        )
      : (yield* Agent).run(box, { conditions, prompt: question, harness, timeoutMs, tools: false })
    return report.ending === "completed" ? report.claim : undefined
  },
  Effect.scoped,
  Effect.catchTag("AgentUnavailable", () => Effect.succeed(undefined)),
)

/** Asks about the charts that the checks left tied, in both orders, and keeps the answers. */
export const consultJudge = Effect.fn("consultJudge")(function* (
  setting: Setting,
  plan: Plan,
  { arm, charts }: Comparison,
) {
  const { atlas, place } = setting
  const entrant = (row: RunRow) =>
    Effect.map(readTrace(join(place.folder, logRef(plan)), row), (trace) => ({ ...row, trace }))
  for (const {
    bound: { chart },
    result,
    baseline: [baseRow],
    candidate: [candidateRow],
  } of charts) {
    const { enabled, rubric } = chart.evaluator.residual_judge
    const ref = preferenceRef(plan, arm.id, chart.chart_id)
    if (!enabled || result !== "noninferior" || !baseRow || !candidateRow || (yield* readPreference(place, ref)))
      continue
    const [base, candidate] = [yield* entrant(baseRow), yield* entrant(candidateRow)]
    const situation = renderPacket(chart, atlas.closure.files)
    const baseFirst = yield* ask(setting, judgeQuestion(rubric, situation, base, candidate))
    const candidateFirst = baseFirst && (yield* ask(setting, judgeQuestion(rubric, situation, candidate, base)))
    if (!baseFirst || !candidateFirst)
      return yield* note("The residual judge gave no answer. The recommendation does not depend on it.")
    const answers = maskValue(
      { baseline_first: baseFirst, candidate_first: candidateFirst },
      knownSecrets((yield* Host).env),
    )
    yield* writeInto(place, [[ref, jsonText({ ...preferenceOf(baseFirst, candidateFirst, ref), answers })]], true)
  }
})
