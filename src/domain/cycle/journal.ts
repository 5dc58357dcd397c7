import { count, dollars } from "../wording.js"
import { reasonOf, removalsOf, resultsPath, type Ruling, taskRatesOf } from "./Ruling.js"

/** A field without a value is left out. */
export type Fields = Readonly<Record<string, string | false | null | undefined>>

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim()

/** Every value stays on its line, so no text can pass for a heading or a decision. */
export const journalEntry = (day: string, title: string, fields: Fields): string =>
  [
    "",
    `## ${day}  ${oneLine(title)}`,
    ...Object.entries(fields).flatMap(([key, value]) => (value ? [`${`${key}:`.padEnd(11)} ${oneLine(value)}`] : [])),
  ].join("\n")

export const tokenCount = (tokens: number | null): string => {
  if (tokens === null) return "tokens unknown"
  if (tokens >= 1e6) return `${(tokens / 1e6).toFixed(1)}M tokens`
  return tokens >= 1e3 ? `${Math.round(tokens / 1e3)}k tokens` : `${Math.round(tokens)} tokens`
}

export const costOf = (spent: Pick<Ruling, "rollouts" | "tokens_total" | "cost_usd_total">): string =>
  [count(spent.rollouts, "rollout"), tokenCount(spent.tokens_total), dollars(spent.cost_usd_total)].join(", ")

const rate = (value: number | null) => value?.toFixed(2) ?? "?"

const figuresOf = (ruling: Ruling): Fields => {
  const { gain, net_runs, regression, worst_drop } = ruling
  const tasks = taskRatesOf(ruling)
  const complete = tasks.length > 0 && tasks.every(({ base, cand }) => base !== null && cand !== null)
  const total = (arm: "base" | "cand") => rate(tasks.reduce((sum, task) => sum + (task[arm] ?? 0), 0))
  return {
    figures: Object.entries({ gain, regression, worst_drop, net_runs })
      .flatMap(([name, value]) => (typeof value === "number" ? [`${name} ${rate(value)}`] : []))
      .join(" | "),
    tasks: tasks.map(({ base, cand, task }) => `${task}: ${rate(base)} -> ${rate(cand)}`).join(", "),
    suite: complete && `${total("base")} -> ${total("cand")}`,
  }
}

export const cycleFields = (ruling: Ruling): Fields => ({
  kind: ruling.candidate_tier === "gated" ? "gated-skill" : ruling.candidate_kind,
  results: resultsPath(ruling),
  model: ruling.model,
  ...figuresOf(ruling),
  loaded: ruling.candidate_fired_runs !== null && `in ${count(ruling.candidate_fired_runs, "rollout")}`,
  cost: costOf(ruling),
  verdict: reasonOf(ruling),
})

const swapKind = ({ candidate, replaced }: Ruling) => {
  if (candidate === null) return "removal"
  return replaced.length > 1 ? "merge" : "narrowing"
}

export const pruneFields = (ruling: Ruling, action: string): Fields => ({
  results: resultsPath(ruling),
  model: ruling.model,
  kind: swapKind(ruling),
  tested: ruling.replaced.join(", ") + (ruling.candidate === null ? "" : `, replaced by ${ruling.candidate}`),
  ...figuresOf(ruling),
  loaded: ruling.replaced_fired_runs !== null && `in ${count(ruling.replaced_fired_runs, "base rollout")}`,
  ...(ruling.kind !== "prune"
    ? { verdict: reasonOf(ruling) }
    : Object.fromEntries(removalsOf(ruling).map((item) => [`item ${oneLine(item.name)}`, reasonOf(item)]))),
  action,
  cost: costOf(ruling),
})
