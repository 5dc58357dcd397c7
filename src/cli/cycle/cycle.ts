import * as Args from "@effect/cli/Args"
import * as HelpDoc from "@effect/cli/HelpDoc"
import * as Option from "effect/Option"
import { recordCycle } from "../../services/cycle/recordCycle.js"
import { candidateName } from "../framework/candidate.js"
import { command } from "../framework/command.js"
import { optionalArgument, text } from "../framework/flags.js"
import { lines } from "../framework/text.js"
import { force, withVerdicts } from "./acting.js"
import { STOP_ADVICE } from "./wording.js"

const outcomes = ["KEEP", "KILL", "BARREN"] as const

const candidate = Args.map(
  optionalArgument("candidate", "With KEEP and KILL"),
  (typed) => typed && candidateName(typed),
)

export default command({
  parameters: {
    outcome: Args.text({ name: "outcome" }).pipe(
      Args.withDescription("KEEP, KILL or BARREN"),
      Args.mapTryCatch(
        (typed) => Option.getOrThrow(Option.fromNullable(outcomes.find((outcome) => outcome === typed.toUpperCase()))),
        () => HelpDoc.p("The outcome is KEEP, KILL or BARREN."),
      ),
    ),
    name: candidate,
    theme: text("theme", "For the journal: the mistake that recurred"),
    layer: text("layer", "For the journal: why a rule or a skill"),
    note: text("note", "For the journal: anything else"),
    force,
  },
  example: 'cortex cycle KEEP verify-before-done --theme "reported done without testing"',
  run: (options) => withVerdicts((project) => recordCycle(project, options)),
  render: ({ barren_streak, limit, outcome, stop }) =>
    lines(`cycle recorded: ${outcome} (barren streak ${barren_streak}/${limit})`, stop && STOP_ADVICE),
  exitCode: ({ stop }) => (stop ? 2 : 0),
})
