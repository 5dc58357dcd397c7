import type * as Effect from "effect/Effect"
import { describeFinding, remedyFor } from "../../domain/emulator/Stop.js"
import { count } from "../../domain/wording.js"
import type { mutateCharts } from "../../services/emulator/mutate.js"
import type { Validation } from "../../services/emulator/validate.js"
import type { Reports } from "../../services/emulator/writeReports.js"
import { lines, table } from "../framework/text.js"

const MAX_ROWS = 40

const beyond = (total: number) => total > MAX_ROWS && `and ${total - MAX_ROWS} more; --json lists all`

export const renderValidation = ({
  valid,
  folder,
  files,
  charts,
  findings,
  contract_fingerprint,
}: Validation): string =>
  valid
    ? lines(
        table([
          ["CHART", "KIND", "PARTITION", "TAGS", "CLAIM"],
          ...charts
            .slice(0, MAX_ROWS)
            .map(({ chart_id, kind, partition, tags, claim, lowered }) => [
              chart_id,
              kind,
              partition,
              tags.join(", "),
              lowered === null ? claim : `${claim} (${lowered})`,
            ]),
        ]),
        beyond(charts.length),
        `valid: ${count(charts.length, "chart")} and ${count(files, "bound file")} in ${folder}`,
        contract_fingerprint,
      )
    : lines(
        ...findings.slice(0, MAX_ROWS).map(describeFinding),
        beyond(findings.length),
        `invalid: ${folder}`,
        remedyFor(findings),
      )

export const validationExitCode = ({ valid }: Validation): number => (valid ? 0 : 1)

export const renderReports = ({ summary, datasets, reports }: Reports): string =>
  lines(
    summary,
    "",
    ...datasets.map(({ name, rows }) => `${name}: ${count(rows, "eligible row")}`),
    `Reports are in ${reports}`,
  )

export const renderMutations = (result: Effect.Effect.Success<ReturnType<typeof mutateCharts>>): string =>
  lines(
    renderReports(result),
    "",
    result.minimal_failures.length === 0
      ? `None of ${count(result.cases.length, "case")} failed.`
      : table([
          ["SMALLEST FAILING CASE", "LABEL", "FAILS", "VALUES"],
          ...result.minimal_failures.map(({ chart_id, label, failed, values }) => [
            chart_id,
            label,
            failed.join(", "),
            JSON.stringify(values),
          ]),
        ]),
  )
