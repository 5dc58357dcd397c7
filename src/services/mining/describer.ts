import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { AgentUnavailable, Agent } from "../ports/Agent.js"
import { conditionsOf } from "../../domain/experiment/Job.js"
import { describeRequest } from "../../domain/mining/prompt.js"
import type { Project } from "../../domain/Project.js"
import { LimitExceeded } from "../../domain/Refusal.js"
import { dollars } from "../../domain/wording.js"
import { Workspace } from "../ports/Workspace.js"
import type { Prospect } from "./readCommit.js"

/** Has the configured agent describe commits, in an empty folder and without tools, within `budget_usd`. */
export const openDescriber = Effect.fn("openDescriber")(function* (project: Project) {
  const [fs, agent, workspace] = yield* Effect.all([FileSystem, Agent, Workspace])
  const conditions = conditionsOf(project.settings)
  const { budget_usd } = project.settings.measurement
  const { name } = yield* agent.identify(conditions)
  const costs: Array<number | null> = []
  const known = () => costs.reduce((sum: number, cost) => sum + (cost ?? 0), 0)

  const describe = Effect.fn("describe")(function* ({ candidate, change }: Prospect) {
    if (budget_usd > 0 && known() >= budget_usd) {
      return yield* new LimitExceeded({
        subject: "The cost of the descriptions",
        limit: dollars(budget_usd),
        remedy: "The tasks so far are kept. Run the command again to go on, or raise measurement.budget_usd.",
      })
    }
    const box = yield* workspace.enclose(yield* fs.makeTempDirectoryScoped({ prefix: "cortex-describe-" }), {
      isolation: conditions.environment.isolation,
      hidden: [project.root, ...conditions.hidden],
    })
    const report = yield* agent.run(box, {
      conditions,
      prompt: describeRequest(candidate.messages, change),
      harness: { owns: [], files: [], model: project.settings.baseline.model },
      timeoutMs: conditions.rollout_timeout_s * 1000,
      tools: false,
    })
    costs.push(report.costUsd)
    if (report.ending === "completed" && report.claim.trim() !== "") return report.claim
    return yield* new AgentUnavailable({
      agent: name,
      problem: `it wrote no description (${report.ending})`,
      remedy: "The tasks so far are kept. Run the command again once the agent works, or leave out --describe.",
    })
  }, Effect.scoped)

  return { describe, cost: () => (costs.includes(null) ? null : known()) }
})

export type Describer = Effect.Effect.Success<ReturnType<typeof openDescriber>>
