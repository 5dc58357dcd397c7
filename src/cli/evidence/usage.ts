import * as Effect from "effect/Effect"
import { count, percent } from "../../domain/wording.js"
import { usage } from "../../services/evidence/usage.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { whole } from "../framework/flags.js"
import { lines, table } from "../framework/text.js"
import { warnings } from "./problems.js"

const leads = { history: "loaded in", paths: "reachable in", all: "any of" }

export default command({
  parameters: { days: whole("days", "How far back to read; prune.usage_days without it") },
  example: "cortex usage --days 14",
  run: (options) => Effect.flatMap(openProject(), (project) => usage(project, options)),
  render: ({ days, items, problems, sessions }) => {
    const [heading, ...rows] = table([
      ["TIER", "NAME", "SESS", "USES", "LAST USE", "TOP FOLDER", "TASKS THAT CAN MEASURE IT"],
      ...items.map((item) => [
        item.tier,
        item.name,
        item.sessions,
        item.uses,
        item.last_use ?? "-",
        item.top_folder === null ? "-" : `${item.top_folder.folder} (${percent(item.top_folder.share)})`,
        item.tasks.length === 0 ? "none" : `${leads[item.tasks_basis ?? "all"]} ${item.tasks.join(" ")}`,
      ]),
    ]).split("\n")
    return lines(
      `usage  last ${count(days, "day")} · ${count(sessions, "session")} of this repository`,
      items.length === 0 ? "There is no skill or rule yet." : heading,
      ...items.flatMap(({ hints }, index) => [rows[index], ...hints.map((hint) => `  ↳ ${hint}`)]),
      items.length > 0 && "This chooses what to test with `cortex prune`. It is never a reason to delete.",
      ...warnings(problems),
    )
  },
})
