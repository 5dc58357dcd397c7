import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import { Partition } from "../../domain/emulator/contract/fields.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { count } from "../../domain/wording.js"
import { designAtlas, type DesignSource } from "../../services/emulator/design.js"
import { daysAgo } from "../../services/evidence/findSessions.js"
import { command } from "../framework/command.js"
import { argument, choice, text, whole, words } from "../framework/flags.js"
import { lines } from "../framework/text.js"
import { renderValidation, validationExitCode } from "./render.js"

const DEFAULT_DAYS = 30

export default command({
  parameters: {
    sessions: Args.repeated(argument("session", "A transcript file or session id; the repository's own when absent")),
    days: whole("days", `How far back to look for sessions; ${DEFAULT_DAYS} when absent`),
    tasks: words("tasks", 'Make episodes of these tasks instead, or of "all"'),
    from: text("from", "Compile this hand-written design instead"),
    id: text("id", "The atlas's id; the repository's name when absent"),
    out: text("out", "The atlas's folder"),
    partition: choice("partition", Partition.literals, "Put every new group there"),
  },
  example: "cortex emulator design --days 14",
  run: ({ sessions, days, tasks, from, id, out, partition }) =>
    Effect.gen(function* () {
      if ([sessions[0], days, tasks, from].filter((given) => given !== undefined).length > 1)
        return yield* new InvalidRequest({
          problem: "Give only one of sessions, --days, --tasks and --from.",
          remedy: "Run design again to add another source to the same atlas.",
        })
      const source: DesignSource =
        from !== undefined
          ? { kind: "design", file: from }
          : tasks !== undefined
            ? { kind: "tasks", ids: tasks.includes("all") ? undefined : tasks }
            : sessions.length > 0
              ? { kind: "sessions", sessions }
              : { kind: "sessions", since: yield* daysAgo(days ?? DEFAULT_DAYS) }
      return yield* designAtlas({ source, id, out, partitionOf: () => partition })
    }),
  render: (result) =>
    lines(
      `Added ${count(result.added.length, "chart")}.`,
      renderValidation(result),
      result.charts.some(({ lowered }) => lowered?.includes("confirmed")) &&
        "Read each chart's actors/<chart>.md and evaluators/<chart>.md, then run `cortex emulator confirm` on those that are right.",
      result.charts.some(({ lowered }) => lowered?.includes("implemented")) &&
        "Build the worlds with `cortex emulator implement`.",
    ),
  exitCode: validationExitCode,
})
