import * as Effect from "effect/Effect"
import { count } from "../../domain/wording.js"
import { preflight, type PreflightRow } from "../../services/preflight/preflight.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { parallel, toggle, words } from "../framework/flags.js"
import { lines, table } from "../framework/text.js"
import { queue, withExecutor } from "../queue/withExecutor.js"

/** What was not expected stands out in capitals. */
const cell = (outcome: string | null, expected: string) =>
  outcome === null ? "--" : outcome === expected ? outcome : outcome.toUpperCase()

const verdictOf = ({ verdict, reason, exclusive }: PreflightRow) => {
  if (verdict === "ok") return exclusive ? "ok (exclusive: its checks take turns)" : "ok"
  return `${verdict === "invalid" ? "QUARANTINE" : "SKIP"} (${reason})`
}

export default command({
  parameters: {
    tasks: words("tasks", "Only these tasks"),
    fresh: toggle("fresh", "Run the checks of tasks that are proven already"),
    parallel,
    queue,
  },
  example: "cortex preflight --parallel 2",
  run: (options) =>
    Effect.flatMap(openProject(), (project) => preflight(project, options)).pipe(withExecutor(options.queue)),
  render: ({ tasks, valid, quarantined, skipped, min_valid_tasks }, { tasks: named }) =>
    lines(
      table([
        ["task", "broken-state", "fixed-state", "verdict"],
        ...tasks.map((row) => [row.id, cell(row.broken, "fail"), cell(row.fixed, "pass"), verdictOf(row)]),
      ]),
      `valid=${valid} quarantined=${quarantined} skipped=${skipped}`,
      quarantined > 0 &&
        "Quarantined tasks are in .evolve/tasks/_broken. Repair one, move it back, and run this again.",
      skipped > 0 && `${count(skipped, "task")} could not be checked here and stayed in place.`,
      named === undefined &&
        skipped === 0 &&
        valid < min_valid_tasks &&
        `Too few valid tasks: ${valid} of the ${min_valid_tasks} needed. \`cortex mine\` finds more.`,
    ),
  exitCode: ({ valid, skipped, min_valid_tasks }) => (skipped > 0 ? 3 : valid < min_valid_tasks ? 2 : 0),
})
