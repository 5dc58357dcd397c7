import type { Experiment } from "../../domain/report/Experiment.js"
import type { History } from "../../domain/report/History.js"
import type { Rollout } from "../../domain/report/Rollout.js"
import type { Counts } from "../../domain/stats/Counts.js"
import type { Interval } from "../../domain/stats/difference.js"
import { tokenCount } from "../../domain/cycle/journal.js"
import { count, dollars, duration, percent } from "../../domain/wording.js"

export const indented = (text: string): string => text.replace(/^/gm, "  ")

/** A difference of shares, in points. */
export const signed = (share: number): string =>
  `${Math.round(share * 100) > 0 ? "+" : ""}${Math.round(share * 100) + 0}`

export const tally = ({ passes, runs }: Counts): string => (runs === 0 ? "-" : `${passes}/${runs}`)

export const intervalText = ({ high, level, low }: Interval): string =>
  `${percent(level)} interval ${signed(low)} to ${signed(high)}`

export const effectText = (effect: Interval | null): string =>
  effect === null ? "not estimated" : `${signed(effect.estimate)} points (${intervalText(effect)})`

export const dayOf = (millis: number | null): string =>
  millis === null ? "date unknown" : `${new Date(millis).toISOString().slice(0, 16).replace("T", " ")} UTC`

const known = (parts: ReadonlyArray<string | false>) => parts.filter(Boolean).join(", ")

export const usageText = ({ cost_usd, secs, tokens }: Pick<Rollout, "cost_usd" | "secs" | "tokens">): string =>
  known([dollars(cost_usd), tokens !== null && tokenCount(tokens), secs !== null && duration(secs)])

export const spendText = (experiment: Experiment): string => {
  const invalid = experiment.rollouts.filter(({ outcome }) => outcome === "invalid").length
  return known([
    count(experiment.rollouts.length, "rollout") + (invalid > 0 ? ` (${invalid} invalid)` : ""),
    usageText({ ...experiment, secs: experiment.elapsed_secs }),
  ])
}

export const loadedText = ({ loaded }: Rollout): string =>
  loaded === null ? "unknown" : loaded.join(", ") || "nothing"

export const earnedText = ({ earned }: History["items"][number]): string =>
  earned === null
    ? "Never measured"
    : known([
        `${earned.verdict} on ${earned.test === "addition" ? "adding" : "removing"} it`,
        earned.effect !== null && effectText(earned.effect),
        earned.edited_since && "edited since",
      ])
