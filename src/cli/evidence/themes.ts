import * as Effect from "effect/Effect"
import { excerpt } from "../../domain/evidence/corrections.js"
import { count } from "../../domain/wording.js"
import { JudgeLive } from "../../layers/judge/JudgeLive.js"
import { themes } from "../../services/evidence/themes.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { whole } from "../framework/flags.js"
import { lines, table } from "../framework/text.js"
import { warnings } from "./problems.js"

export default command({
  parameters: { days: whole("days", "How far back to read transcripts; collection.lookback_days without it") },
  example: "cortex themes --days 14",
  run: (options) =>
    Effect.flatMap(openProject(), (project) => themes(project, options)).pipe(Effect.provide(JudgeLive)),
  render: (result) =>
    lines(
      result.source === "census"
        ? `themes  source: census · ${count(result.lessons, "lesson")}, ${count(result.transcript_chunks, "transcript chunk")} · ${result.model ?? "nothing to ask"}`
        : `themes  source: areas (${result.reason}) · ${count(result.lessons, "lesson")}`,
      result.themes.length === 0
        ? "Nothing recurs yet."
        : table([
            ["COUNT", "THEME", "WHERE", ""],
            ...result.themes.map(({ clears, count: total, lessons, tasks, theme, transcripts }) => [
              total,
              excerpt(theme, 60),
              [
                lessons > 0 && `lessons ${lessons}${tasks.length > 0 ? ` (${tasks.join(" ")})` : ""}`,
                transcripts > 0 && `transcripts ${transcripts}`,
              ]
                .filter(Boolean)
                .join("; "),
              clears ? "<- clears min_theme_occurrences" : "",
            ]),
          ]),
      `min_theme_occurrences = ${result.min_theme_occurrences}`,
      result.source === "areas" &&
        result.ungrouped_lessons > 0 &&
        `Not grouped: ${count(result.ungrouped_lessons, "lesson")} without an area. Read .evolve/lessons.md for those.`,
      result.holdout_lessons > 0 && `Left out: ${count(result.holdout_lessons, "lesson")} from holdout tasks.`,
      ...warnings(result.problems),
    ),
})
