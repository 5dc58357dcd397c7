import { dirname, extname, join, resolve } from "node:path"
import { pathToFileURL } from "node:url"
import * as Effect from "effect/Effect"
import { InvalidRequest } from "../../domain/Refusal.js"
import type { Report } from "../../domain/report/Report.js"
import { reportVerdicts } from "../../domain/report/verdicts.js"
import { Store } from "../../services/ports/Store.js"
import { openProject } from "../../services/project/openProject.js"
import { reportExperiment, reportRepository } from "../../services/report/buildReport.js"
import { locateResults } from "../evolve/locateResults.js"
import { command } from "../framework/command.js"
import { choice, optionalArgument, text } from "../framework/flags.js"
import { requiredExitCode, requireFlag } from "../framework/require.js"
import { lines } from "../framework/text.js"
import { renderReport, type ReportFormat, reportFormats } from "./renderReport.js"

const formatByExtension: Readonly<Record<string, ReportFormat>> = { ".md": "markdown", ".xml": "junit" }

const besideLog = ({ experiment: { file }, history }: Report) =>
  history === null ? `${file.replace(/\.jsonl$/, "")}.html` : join(dirname(file), "report.html")

export default command({
  parameters: {
    experiment: optionalArgument("experiment", "A results file or a run folder; the whole repository by default"),
    format: choice("format", reportFormats, "html by default, or what the ending of --out implies"),
    out: text("out", "The file to write. Without it, HTML goes beside the log and the others are printed"),
    require: requireFlag(reportVerdicts),
  },
  example: 'cortex report --format markdown --require KEEP >> "$GITHUB_STEP_SUMMARY"',
  run: ({ experiment, format: asked, out, require }) =>
    Effect.gen(function* () {
      if (out !== undefined && /\.jsonl$|^$/i.test(out))
        return yield* new InvalidRequest({
          problem: `A report cannot be written to "${out}".`,
          remedy: "Give --out a name such as report.html; .jsonl is for logs.",
        })
      const format = asked ?? formatByExtension[extname(out ?? "").toLowerCase()] ?? "html"
      const report = yield* experiment === undefined
        ? Effect.flatMap(openProject(), reportRepository)
        : Effect.flatMap(locateResults(experiment), reportExperiment)
      const content = yield* renderReport(
        report,
        format,
        require && requiredExitCode(report.experiment.verdict, require) === 0,
      )
      const written =
        out === "-" ? null : out === undefined ? (format === "html" ? besideLog(report) : null) : resolve(out)
      // As private as the transcripts that it quotes.
      if (written !== null) yield* (yield* Store).write(written, content, 0o600)
      return { report, content, written }
    }),
  json: ({ report, written }) => ({ verdict: report.experiment.verdict, written, ...report }),
  render: ({ content, report: { experiment }, written }) =>
    written === null
      ? Buffer.from(content)
      : lines(
          `${experiment.verdict}  ${experiment.title}`,
          ...experiment.warnings.map((warning) => `warning: ${warning}`),
          `report  ${pathToFileURL(written).href}`,
        ),
  exitCode: ({ report }, flags) => requiredExitCode(report.experiment.verdict, flags.require),
})
