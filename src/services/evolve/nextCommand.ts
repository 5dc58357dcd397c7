import { shellWord } from "../../domain/shell.js"
import type { Score } from "./scoreResults.js"

const moreBudget = (score: Score) => {
  const rollouts = "further" in score ? Math.max(10, Math.ceil(score.further.rollouts * 1.5)) : 0
  const { caps, jobs, cost_usd_total: spent } = score
  const usd =
    caps?.usd && spent ? Math.max(caps.usd, (spent / score.rollouts) * (jobs ?? score.rollouts + rollouts)) : undefined
  return [
    "cortex resume",
    jobs === null && `--max-runs ${Math.max(caps?.rollouts ?? 0, score.rollouts + rollouts)}`,
    usd && `--budget-usd ${Math.ceil(usd * 100) / 100}`,
  ]
    .filter(Boolean)
    .join(" ")
}

/** The command that a verdict calls for. */
export const nextCommand = (score: Score): string => {
  const candidate = score.candidate === null ? undefined : shellWord(score.candidate)
  const sweep = (phase: string) =>
    [
      "cortex sweep",
      candidate && `--candidate ${candidate}`,
      score.replaced.length > 0 && `--replace ${shellWord(score.replaced.join(" "))}`,
      `--phase ${phase}`,
    ]
      .filter(Boolean)
      .join(" ")
  if (score.truncated && score.verdict !== "KEEP") return moreBudget(score)
  switch (score.verdict) {
    case "KEEP":
      return `cortex promote ${candidate}`
    case "KILL":
    case "REJECT":
    case "UNMEASURED":
      return candidate === undefined ? "cortex report" : `cortex bury ${candidate} --from candidate`
    case "ACCEPT": {
      const accepted =
        "items" in score && score.kind === "prune"
          ? score.items.filter(({ verdict }) => verdict === "ACCEPT").map(({ name }) => name)
          : score.replaced
      const promotion =
        candidate !== undefined && score.candidate_fired_runs !== 0 ? [`cortex promote ${candidate}`] : []
      return [...accepted.map((name) => `cortex bury ${shellWord(name)} --from live`), ...promotion].join(" && ")
    }
    case "CONFIRM":
      return sweep("confirm")
    case "RECHECK":
      return `${sweep("recheck")} --tasks ${shellWord("recheck_tasks" in score ? score.recheck_tasks.join(" ") : "")}`
    case "RERUN":
      return score.scorable ? "cortex mine" : score.incomplete || !score.finished ? "cortex resume" : "cortex show"
    default:
      return "cortex report"
  }
}
