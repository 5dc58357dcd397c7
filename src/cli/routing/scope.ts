import * as Effect from "effect/Effect"
import { count, percent } from "../../domain/wording.js"
import { JudgeLive } from "../../layers/judge/JudgeLive.js"
import { openProject } from "../../services/project/openProject.js"
import { type Scope, scope } from "../../services/routing/scope.js"
import { candidateOption } from "../framework/candidate.js"
import { command } from "../framework/command.js"
import { words } from "../framework/flags.js"
import { lines } from "../framework/text.js"

const listed = (ids: ReadonlyArray<string>) =>
  ids.length === 0 ? "" : `  (${ids.slice(0, 20).join(" ")}${ids.length > 20 ? " ..." : ""})`

const row = (label: string, ids: ReadonlyArray<string>) => `  ${label.padEnd(19)}${ids.length}${listed(ids)}`

const judged = (kind: string, relevance: NonNullable<Scope["relevance"]>) => {
  const { about, below_floor, floor, irrelevant, narrower, share, would_invoke } = relevance
  return lines(
    row("about its subject", about),
    row("irrelevant", irrelevant),
    would_invoke && row("would invoke it", would_invoke),
    `  relevance          ${percent(share)}${below_floor ? `   <- below floor ${floor}` : ""}`,
    below_floor &&
      lines(
        `\n  WARNING: this ${kind} will load into ${count(irrelevant.length, "task")} that it is not about, and may break any of them.`,
        narrower &&
          `  Consider paths: "${narrower.glob}". Every task that it is about works there, and ${narrower.spares} of the others do not.`,
        "  This is advice: it blocks nothing, and no gate reads it.",
      ),
  )
}

const describe = ({ injected, kind, name, paths, relevance, tasks, unavailable }: Scope) =>
  lines(
    `scope: ${name}  (${kind}, ${paths.length === 0 ? "always on" : `paths: ${paths.join(", ")}`})`,
    `  injected into      ${injected.length} of ${count(tasks, "task")}${listed(injected)}`,
    relevance === null ? `  relevance unavailable (${unavailable})` : judged(kind, relevance),
  )

export default command({
  parameters: {
    candidate: candidateOption("The candidate to scope; by default, those that are waiting"),
    replace: words("replace", "Live skills and rules to scope"),
    tasks: words("tasks", "Task ids; by default, all that are not held out"),
  },
  example: "cortex scope --candidate money-in-cents",
  run: (options) => Effect.flatMap(openProject(), (project) => scope(project, options)).pipe(Effect.provide(JudgeLive)),
  render: ({ items }) => items.map(describe).join("\n\n"),
})
