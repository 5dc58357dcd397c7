import * as Effect from "effect/Effect"
import { mostTelling, type Report } from "../../domain/report/Report.js"
import { readDetails } from "../../services/report/readDetails.js"
import { junitReport } from "./junit.js"
import { markdownReport, quotedFailures } from "./markdown.js"

export const reportFormats = ["html", "markdown", "junit"] as const
export type ReportFormat = (typeof reportFormats)[number]

/** A page has to open quickly and fit in a mail, so its rollouts share this much evidence. */
const PAGE_CHARS = 16_000_000
const MOST_DETAILED = 2000
const EXCERPT_CHARS = 8000

/** A report as text. `met` says whether the verdict passes in JUnit; when absent, any that is not against the change does. */
export const renderReport = Effect.fn("renderReport")(function* (report: Report, format: ReportFormat, met?: boolean) {
  const { experiment } = report
  if (format === "markdown")
    return markdownReport(report, yield* readDetails(experiment, quotedFailures(experiment), EXCERPT_CHARS))
  if (format === "junit") {
    const unpassed = experiment.rollouts.filter(({ outcome }) => outcome !== "pass")
    return junitReport(
      experiment,
      yield* readDetails(experiment, mostTelling(unpassed, MOST_DETAILED), EXCERPT_CHARS),
      met,
    )
  }
  const detailed = mostTelling(experiment.rollouts, MOST_DETAILED)
  const details = yield* readDetails(experiment, detailed, Math.floor(PAGE_CHARS / Math.max(1, detailed.length)))
  const { htmlReport } = yield* Effect.promise(() => import("./html/page.js"))
  return htmlReport(report, details)
})
