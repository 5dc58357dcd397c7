import * as Effect from "effect/Effect"
import { describeFinding, type Finding } from "../../domain/routing/Finding.js"
import { clip } from "../../domain/wording.js"
import { openProject } from "../../services/project/openProject.js"
import { readTasks } from "../../services/project/readTasks.js"
import { checkRouting } from "../../services/routing/checkRouting.js"
import { candidateOption } from "../framework/candidate.js"
import { command } from "../framework/command.js"
import { toggle, words } from "../framework/flags.js"
import { lines, table } from "../framework/text.js"

const explain = (finding: Finding) => `${finding.severity}: ${describeFinding(finding)}\n  fix: ${finding.fix}`

export default command({
  parameters: {
    quiet: toggle("quiet", "Print only errors, warnings and their count"),
    candidate: candidateOption("Also check this candidate, under the strict rules"),
    replace: words("replace", "Live items that the candidate takes the place of"),
    tasks: words("tasks", "Tasks that must be able to load the candidate; all by default"),
  },
  example: 'cortex skills --candidate money-in-cents --tasks "02 04"',
  usageExitCode: 2,
  run: ({ candidate, replace, tasks }) =>
    Effect.gen(function* () {
      const project = yield* openProject()
      const wanted = candidate === undefined && tasks === undefined ? [] : yield* readTasks(project, tasks)
      return yield* checkRouting(project, { candidate, replace, tasks: wanted })
    }),
  render: ({ always_on_chars, budget, errors, findings, items, warnings }, { quiet }) => {
    const rows = items.map((item) => [
      `  ${item.tier}`,
      item.candidate ? `${item.name} (candidate)` : item.name,
      item.status,
      String(item.always_chars).padStart(6),
      clip(item.paths.join(", ") || item.description, 80),
    ])
    return lines(
      !quiet &&
        lines(
          `routing  always-on ${always_on_chars}/${budget} chars   (always-on skills + path-less rules + instructions)`,
          rows.length === 0
            ? "  no skills or rules yet"
            : table([["  TIER", "NAME", "STATUS", "ALWAYS", "PATHS / TRIGGER"], ...rows]),
        ),
      ...findings.filter(({ severity }) => !quiet || severity !== "note").map(explain),
      `check: ${errors} error(s), ${warnings} warning(s)`,
    )
  },
  exitCode: ({ errors }) => (errors > 0 ? 1 : 0),
})
