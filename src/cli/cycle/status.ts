import * as Effect from "effect/Effect"
import { count } from "../../domain/wording.js"
import { status } from "../../services/cycle/status.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { lines, table } from "../framework/text.js"
import { someOf, STOP_ADVICE } from "./wording.js"

type Status = Effect.Effect.Success<ReturnType<typeof status>>

const clauses = (...parts: ReadonlyArray<string | false | null>) => parts.filter(Boolean).join(", ")

const describeBaseline = ({ baseline }: Status) => {
  if (baseline === null) return "none"
  return baseline.stale.length > 0
    ? `stale: ${baseline.stale.join("; ")}`
    : `valid, failing: ${baseline.failing.join(" ") || "none"}`
}

const render = (it: Status) =>
  lines(
    table([
      [
        "tasks",
        clauses(
          `${it.tasks}`,
          it.quarantined > 0 && `${it.quarantined} quarantined`,
          it.tasks < it.min_valid_tasks &&
            `a cycle needs ${it.min_valid_tasks}: add some with \`cortex mine\` or /harvest`,
        ),
      ],
      ["lessons", it.lessons],
      ["items", clauses(...Object.entries(it.tiers).map(([tier, items]) => `${items} ${tier}`))],
      [
        "always-on",
        clauses(
          `${it.always_on_chars}/${it.always_on_budget_chars} chars`,
          it.always_on_chars > it.always_on_budget_chars && "over budget",
        ),
      ],
      [
        "routing",
        clauses(
          it.dead.length > 0 && `DEAD paths in ${someOf(it.dead)}`,
          it.routing_errors > 0 && `${count(it.routing_errors, "error")}: see \`cortex skills\``,
        ) || "ok",
      ],
      ["harness", it.harness ?? "unknown"],
      [
        "model",
        clauses(
          it.model ?? "not pinned: set baseline.model",
          it.model_change.changed && `${it.model_change.reason}: run /prune`,
        ),
      ],
      ["baseline", describeBaseline(it)],
      ["candidate", it.candidates.join(", ") || "none"],
      ["graveyard", it.buried],
      [
        "last cycle",
        it.last_cycle
          ? clauses(
              [it.last_cycle.outcome, it.last_cycle.name].filter(Boolean).join(" "),
              it.last_cycle.at,
              `barren streak ${it.barren_streak}/${it.barren_limit}`,
            )
          : "none",
      ],
      [
        "prune",
        it.prune
          ? clauses(it.prune.status, it.prune.status === "approved" && `${count(it.prune.open, "item")} left`)
          : "no plan",
      ],
    ]),
    it.stopped && STOP_ADVICE,
    ...it.warnings.map((warning) => `warning: ${warning}`),
  )

export default command({
  parameters: {},
  example: "cortex status",
  run: () => Effect.flatMap(openProject(), status),
  render,
})
