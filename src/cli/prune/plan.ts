import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import { JudgeLive } from "../../layers/judge/JudgeLive.js"
import { type PlanOptions, planPass } from "../../services/prune/planPass.js"
import { command } from "../framework/command.js"
import { whole, words } from "../framework/flags.js"
import { passStep } from "./render.js"

export default command({
  parameters: {
    items: words("items", "Live skills and rules; by default the costliest, or all after a change of model"),
    why: Options.text("why").pipe(
      Options.withDescription("An item and why it is doubted, as name=reason"),
      Options.repeated,
    ),
    maxRuns: whole("max-runs", "The most rollouts that prune run may spend"),
  },
  example: 'cortex prune plan --items "old-guard api" --why "old-guard=overlaps api"',
  ...passStep((project, options: PlanOptions) => Effect.provide(planPass(project, options), JudgeLive)),
})
