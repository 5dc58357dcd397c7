import * as Effect from "effect/Effect"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { note } from "../../services/ports/Progress.js"
import { runTrajectory } from "../../services/trajectory/runTrajectory.js"
import { command } from "../framework/command.js"
import { choice, requiredText, text, toggle, whole, words } from "../framework/flags.js"
import { UNMET } from "../framework/require.js"

export default command({
  parameters: {
    manifest: requiredText("manifest", "The scenario's YAML file"),
    launcher: requiredText("launcher", "Your own YAML file that says what carries out an arm"),
    stateRoot: text("state-root", "Where results go"),
    runId: text("run-id", "A name for this run"),
    repeats: whole("repeats", "Runs of each arm, interleaved"),
    resume: toggle("resume", "Continue the run that --run-id names"),
    require: words("require", `Exit ${UNMET} unless these arms, or "all", succeed every time`),
    allowPassingOracles: toggle("allow-passing-oracles", "Run even if the untouched fixture passes every oracle"),
    isolation: choice("isolation", ["auto", "bubblewrap", "portable"], "How arms are kept from each other"),
  },
  example: "CORTEX_APPROVE_TRAJECTORY=1 cortex trajectory run --manifest scenario.yaml --launcher launcher.yaml",
  run: (options) =>
    runTrajectory(options).pipe(
      Effect.tap(({ report: { summary, warnings = [] }, unmet }) =>
        Effect.forEach(
          [
            ...warnings.map((warning) => `warning: ${warning}`),
            summary.verdict,
            ...summary.because.map((reason) => `  ${reason}`),
            ...unmet.map((arm) => `Required, but did not succeed every time: ${arm}`),
          ],
          note,
        ),
      ),
      Effect.provide(RolloutsLive),
    ),
  json: ({ report }) => report,
  exitCode: ({ unmet }) => (unmet.length > 0 ? UNMET : 0),
})
