import { basename } from "node:path"
import type { History } from "../../../domain/report/History.js"
import { dollars, percent } from "../../../domain/wording.js"
import { markup } from "../markup.js"
import { dayOf, earnedText } from "../phrases.js"
import { trendChart } from "./charts.js"
import { badge, section, tableOf } from "./parts.js"

const trend = (
  heading: string,
  caption: string,
  values: ReadonlyArray<number | null>,
  format: (value: number) => string,
  top?: number,
) => {
  const latest = values.findLast((value) => value !== null)
  const title = `${heading}: ${latest === undefined ? "unknown" : format(latest)}`
  return markup`<div><h3>${title}</h3><p class="caption">${caption}</p>${latest !== undefined && values.length > 1 && trendChart(title, values, format, top)}</div>`
}

export const historySection = ({ items, timeline }: History) => {
  const trends = [
    trend(
      "Pass rate",
      "Mean of each task's latest base-arm rate",
      timeline.map((it) => it.pass_rate),
      percent,
      1,
    ),
    trend(
      "Always-on context",
      "Characters of the base arm's skills and rules",
      timeline.map((it) => it.always_on_chars),
      (chars) => chars.toLocaleString("en"),
    ),
    trend(
      "Spend",
      "Running total of the known costs",
      timeline.map((it) => it.spent_usd),
      dollars,
    ),
  ]
  const itemRows = items.map((item) => [
    markup`<b>${item.name}</b>`,
    item.kind,
    item.always_chars.toLocaleString("en"),
    item.loaded ?? "unknown",
    earnedText(item),
  ])
  const experimentRows = timeline.map((it, at) => [
    at + 1,
    markup`<b>${it.title}</b> <span class="muted">${basename(it.file)}</span>${it.warnings.map((warning) => markup`<br>${warning}`)}`,
    badge(it.verdict),
    it.rollouts,
    dollars(it.cost_usd),
    dayOf(it.started),
  ])
  return section(
    "history",
    "Over time",
    markup`Every experiment of this repository. For one of them in full, run <code>cortex report .evolve/runs/FILE</code>.`,
    [
      markup`<div class="columns">${trends}</div><h3>What each live item earned</h3>`,
      tableOf("Live items", ["Item", "Kind", "Always-on characters", "Times loaded", "Latest verdict"], itemRows) ||
        markup`<p class="muted">No skill or rule is live.</p>`,
      markup`<h3>Experiments</h3>`,
      tableOf(
        "Experiments",
        ["No.", "Experiment", "Verdict", "Rollouts", "Cost", "Started"],
        experimentRows.toReversed(),
      ),
    ],
  )
}
