import { explain } from "../../domain/report/Details.js"
import { type Experiment, titleOfTask } from "../../domain/report/Experiment.js"
import { contrastOf, gridOf, loadsOf } from "../../domain/report/grid.js"
import type { History } from "../../domain/report/History.js"
import { type DetailsById, mostTelling, type Report } from "../../domain/report/Report.js"
import { dollars } from "../../domain/wording.js"
import { inert } from "../framework/text.js"
import { dayOf, earnedText, effectText, spendText, tally } from "./phrases.js"

// A job summary holds 1 MiB.
const MOST_ROWS = 50
const MOST_FAILURES = 5
const LONGEST_TEXT = 1000

/** One line that makes no link, image, tag, formula, mention or block of its own. */
const plain = (text: string | number): string =>
  inert(String(text).slice(0, LONGEST_TEXT))
    .replace(/\s+/g, " ")
    .trim()
    .replace(
      /[\\`*[\]<>|~&$#]|(?<![a-z\d])_|_(?![a-z\d])|^[-+=](?![\d.])|(?<=^\d+)[.)](?= |$)|:(?=\/\/)|(?<=www)\./gi,
      "\\$&",
    )
    // GitHub finds mentions, addresses and issue numbers after it has undone the escapes.
    .replace(/[@#]/g, "$&\u2060")

const fenced = (text: string): string => {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1)
  return `${fence}text\n${inert(text).trimEnd()}\n${fence}`
}

const bullets = (items: ReadonlyArray<string>) =>
  items
    .slice(0, MOST_ROWS)
    .map((item) => `- ${plain(item)}`)
    .join("\n")

const tableOf = (head: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<string | number>>): string => {
  if (rows.length === 0) return ""
  const line = (cells: ReadonlyArray<string>) => `| ${cells.join(" | ")} |`
  return [
    line(head.map(plain)),
    line(head.map(() => "---")),
    ...rows.slice(0, MOST_ROWS).map((row) => line(row.map(plain))),
    ...(rows.length > MOST_ROWS ? [`\n${rows.length - MOST_ROWS} more rows are in the HTML report.`] : []),
  ].join("\n")
}

const section = (heading: string, body: string) => body && `### ${heading}\n\n${body}`

/** The failures worth quoting: those of the changed arms, one for each task first. */
export const quotedFailures = ({ arms, rollouts }: Experiment) =>
  mostTelling(
    rollouts.filter(({ arm, outcome }) => outcome !== "pass" && (arms.length === 1 || arm !== arms[0])),
    MOST_FAILURES,
  )

const historySections = ({ items, timeline }: History) => [
  section(
    "Live items",
    tableOf(
      ["Item", "Kind", "Always-on characters", "What it earned"],
      items.map((item) => [item.name, item.kind, item.always_chars, earnedText(item)]),
    ),
  ),
  section(
    "Experiments",
    tableOf(
      ["Started", "Experiment", "Verdict", "Rollouts", "Cost"],
      timeline
        .toReversed()
        .map((it) => [
          dayOf(it.started),
          `${it.kind}: ${it.title}`,
          [it.verdict, ...it.warnings].join(". "),
          it.rollouts,
          dollars(it.cost_usd),
        ]),
    ),
  ),
]

export const markdownReport = ({ experiment, history }: Report, details: DetailsById): string => {
  const { arms, because, findings, headline, next, notes, title, verdict, warnings } = experiment
  const grid = gridOf(experiment)
  const tasks = grid.length > MOST_ROWS ? grid.toSorted((left, right) => contrastOf(right) - contrastOf(left)) : grid
  const failures = quotedFailures(experiment).map((rollout) => {
    const own = details.get(rollout.id)
    return [`**${plain(rollout.id)}**: ${plain(explain(rollout, own))}`, own?.check && fenced(own.check)]
      .filter(Boolean)
      .join("\n\n")
  })
  const blocks = [
    `## ${plain(verdict)}: ${plain(title)}`,
    ...warnings.map((warning) => `> **Warning:** ${plain(warning)}`),
    `**${plain(headline)}**`,
    bullets([...because, ...notes]),
    tableOf(
      ["Change", "Verdict", `Pass rate on ${experiment.effect_on}`],
      findings.map((it) => [it.name, it.verdict, effectText(it.effect)]),
    ),
    `Spent: ${plain(spendText(experiment))}.`,
    next && `Next:\n\n${fenced(next)}`,
    section(
      "Passes by task",
      tableOf(
        ["Task", ...arms],
        tasks.map(({ cells, task }) => [`${task} ${titleOfTask(experiment, task)}`, ...cells.map(tally)]),
      ),
    ),
    section(
      "What loaded",
      tableOf(
        ["Item", "Arm", "Loaded in", "Tasks"],
        loadsOf(experiment, experiment.tested).map((it) => [
          it.item,
          it.arm,
          `${it.loaded} of ${it.known}`,
          it.tasks.join(", "),
        ]),
      ),
    ),
    section("Rollouts that did not pass", failures.join("\n\n")),
    ...(history === null ? [] : historySections(history)),
  ]
  return `${blocks.filter(Boolean).join("\n\n")}\n`
}
