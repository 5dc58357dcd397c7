import type { AgentReport, Step } from "../agent/AgentReport.js"
import type { Evidence } from "../experiment/Row.js"
import { maskJsonLines, maskSecrets, maskValue } from "../secrets/mask.js"
import { type Change, unifiedDiff } from "../workspace/Change.js"

const MAX_TRANSCRIPT = 2 * 2 ** 20
const MAX_DIFF = 2 ** 19
const MAX_STEP_TEXT = 4000
const MAX_STEPS = 500

/** Keeps the start and the end, in whole lines where there are any. */
export const abridge = (text: string, limit: number): string => {
  if (text.length <= limit) return text
  const [head, tail] = [text.slice(0, limit / 2), text.slice(text.length - limit / 2)]
  const kept = [head.slice(0, head.lastIndexOf("\n") + 1) || `${head}\n`, tail.slice(tail.indexOf("\n") + 1) || tail]
  return kept.join(`[${text.length - kept.join("").length} characters left out]\n`)
}

const stepsText = (steps: ReadonlyArray<Step>, secrets: ReadonlyArray<string>): string => {
  const gap: Step = { _tag: "Message", text: `[${steps.length - MAX_STEPS} steps left out]` }
  const kept =
    steps.length <= MAX_STEPS ? steps : [...steps.slice(0, MAX_STEPS / 2), gap, ...steps.slice(-MAX_STEPS / 2)]
  return JSON.stringify(maskValue(kept, secrets), (_, value: unknown) =>
    typeof value === "string" ? abridge(value, MAX_STEP_TEXT) : value,
  )
}

/** Each text is masked before it is cut, since half a secret is no longer recognised. Empty files are left out. */
export const evidenceOf = (
  report: AgentReport,
  changes: ReadonlyArray<Change>,
  account: string,
  secrets: ReadonlyArray<string>,
): Evidence =>
  Object.fromEntries(
    Object.entries({
      "transcript.jsonl": abridge(maskJsonLines(report.transcript, secrets), MAX_TRANSCRIPT),
      "steps.json": report.steps.length === 0 ? "" : stepsText(report.steps, secrets),
      "changes.diff": abridge(maskSecrets(unifiedDiff(changes, MAX_DIFF), secrets), 2 * MAX_DIFF),
      "check.txt": maskSecrets(account, secrets),
    }).filter(([, text]) => text !== ""),
  )
