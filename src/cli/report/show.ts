import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Details, ShownStep } from "../../domain/report/Details.js"
import { abridge } from "../../domain/grading/evidence.js"
import { gridOf } from "../../domain/report/grid.js"
import type { Rollout } from "../../domain/report/Rollout.js"
import { shellWord } from "../../domain/shell.js"
import { newestResultsFile } from "../../services/evolve/results.js"
import { openProject } from "../../services/project/openProject.js"
import { type Shown, showRollouts } from "../../services/report/showRollouts.js"
import { locateResults } from "../evolve/locateResults.js"
import { command } from "../framework/command.js"
import { optionalArgument, text, toggle } from "../framework/flags.js"
import { lines, table } from "../framework/text.js"
import { indented, loadedText, spendText, usageText } from "./phrases.js"

const STEP_CHARS = 600
const PART_CHARS = 8000
const MOST_ROWS = 200

const renderDetails = (rollout: Rollout, { check, diff, steps }: Details, full: boolean) => {
  const cut = (part: string, chars: number) => (full ? part : abridge(part, chars)).trimEnd()
  const renderStep = ({ failed, output, text: input, tool }: ShownStep, at: number) =>
    lines(
      `${at + 1}. ${tool ?? "says"}${failed ? " (failed)" : ""}: ${indented(cut(input, STEP_CHARS)).trimStart()}`,
      output.trim() !== "" && cut(output, STEP_CHARS).replace(/^/gm, "   | "),
    )
  const part = (heading: string, body: string) => lines("", heading, indented(body || "(none was kept)"))
  return lines(
    `${rollout.outcome.toUpperCase()}  ${rollout.id}`,
    `why      ${rollout.why}`,
    rollout.claim ? `claimed  ${cut(rollout.claim, STEP_CHARS).replace(/\s+/g, " ")}` : null,
    `loaded   ${loadedText(rollout)}`,
    `used     ${usageText(rollout)}`,
    part("STEPS", steps.map(renderStep).join("\n")),
    part("DIFF", cut(diff, PART_CHARS)),
    part("CHECK", cut(check, PART_CHARS)),
  )
}

const renderList = (shown: Shown, full: boolean, where: string | undefined) => {
  const all = gridOf(shown).flatMap(({ cells }) => cells.flatMap(({ rollouts }) => rollouts))
  const unpassed = all.filter(({ outcome }) => outcome !== "pass")
  const listed = full || all.length <= MOST_ROWS ? all : unpassed.slice(0, MOST_ROWS)
  const example = unpassed[0] ?? all[0]
  return lines(
    `${shown.verdict}  ${shown.title}`,
    ...shown.because.map(indented),
    "",
    table([
      ["ROLLOUT", "RESULT", "LOADED", "WHY"],
      ...listed.map((it) => [it.id, it.outcome, loadedText(it), it.outcome === "pass" ? "" : it.why]),
    ]),
    listed.length < all.length && `and ${all.length - listed.length} more: name a task, or add --full`,
    "",
    `in all  ${spendText(shown)}`,
    example && `next    cortex show ${shellWord(example.id)}${where === undefined ? "" : ` --in ${shellWord(where)}`}`,
  )
}

/** A lone argument that is a log or a run folder names the experiment. */
const namesExperiment = (word: string) =>
  word.endsWith(".jsonl")
    ? Effect.succeed(true)
    : Effect.flatMap(FileSystem, (fs) => Effect.orElseSucceed(fs.exists(`${word}/rollouts.jsonl`), () => false))

export default command({
  parameters: {
    rollout: optionalArgument("rollout", "task/arm/run; a task or task/arm lists only those"),
    in: text("in", "A results file or a run folder; the newest experiment by default"),
    full: toggle("full", "Leave nothing out"),
  },
  example: "cortex show 01/base/1",
  run: (values) =>
    Effect.gen(function* () {
      const lone = values.in === undefined && values.rollout !== undefined && (yield* namesExperiment(values.rollout))
      const [where, wanted] = lone ? [values.rollout, undefined] : [values.in, values.rollout]
      const path = yield* where === undefined ? Effect.flatMap(openProject(), newestResultsFile) : locateResults(where)
      return { where, shown: yield* showRollouts(path, wanted) }
    }),
  json: ({ shown }) => shown,
  render: ({ shown, where }, { full }) =>
    lines(
      ...shown.warnings.map((warning) => `warning: ${warning}`),
      shown.details && shown.rollouts[0]
        ? renderDetails(shown.rollouts[0], shown.details, full)
        : renderList(shown, full, where),
    ),
})
