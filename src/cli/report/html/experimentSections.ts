import type { Course } from "../../../domain/report/Course.js"
import { type Experiment, titleOfTask } from "../../../domain/report/Experiment.js"
import { type Cell, changeIn, contrastOf, gridOf, type GridRow, loadsOf } from "../../../domain/report/grid.js"
import { toneOf } from "../../../domain/report/verdicts.js"
import { best } from "../../../domain/stats/numbers.js"
import { dollars, duration } from "../../../domain/wording.js"
import { type Content, markup } from "../markup.js"
import { effectText, signed, tally } from "../phrases.js"
import { courseChart, effectChart, isPriced } from "./charts.js"
import { badge, section, tableAround, tableOf, terms } from "./parts.js"

export const verdictSection = (experiment: Experiment) => {
  const { because, cost_usd, elapsed_secs, findings, headline, next, notes, rollouts, title, verdict } = experiment
  const invalid = rollouts.filter(({ outcome }) => outcome === "invalid").length
  const [reason, ...further] = findings.length > 1 && verdict !== "RERUN" ? [] : because
  const figures: ReadonlyArray<readonly [string, Content]> = [
    ["Rollouts", rollouts.length],
    ["Invalid", invalid > 0 && invalid],
    ["Cost", cost_usd === null ? "unknown" : dollars(cost_usd)],
    ["Time", elapsed_secs !== null && duration(elapsed_secs)],
    ["Next", next !== null && markup`<code>${next}</code>`],
  ]
  const caveats = [...further, ...notes]
  return markup`<section id="verdict" class="${toneOf(verdict)}">
<p>${badge(verdict)} <b>${title}</b></p>
<h1>${headline}</h1>
${reason !== undefined && markup`<p>${reason}</p>`}
${
  findings.length > 1 &&
  tableOf(
    "Verdicts",
    ["Change", "Verdict", "Why"],
    findings.map((it) => [it.name, badge(it.verdict), it.because.join(" ")]),
  )
}
${caveats.length > 0 && markup`<ul class="muted">${caveats.map((caveat) => markup`<li>${caveat}</li>`)}</ul>`}
<dl class="figures">${figures.filter(([, value]) => value !== false).map((figure) => markup`<div>${terms([figure])}</div>`)}</dl>
</section>`
}

export const effectSection = ({ effect_on, findings }: Experiment) => {
  const estimated = findings.filter(({ effect }) => effect !== null)
  const words = estimated.map(({ effect, name }) => `${findings.length > 1 ? `${name}: ` : ""}${effectText(effect)}`)
  return (
    estimated.length > 0 &&
    section("effect", "Effect", `The pass rate with the change, less that without it, on ${effect_on}.`, [
      words.map((line) => markup`<p class="${words.length === 1 && "result"}">${line}</p>`),
      effectChart(estimated, words.join("; ")),
    ])
  )
}

export const courseSection = (course: Course) => {
  const caption =
    course.of === "evidence"
      ? "The e-value for the main claim: 1 is no evidence, and the dashed line is proof. A verdict can also come from a regression, or from futility."
      : "The estimate and its 95% interval as rollouts came in. The number of runs was fixed, so only the last interval counts."
  return (
    course.points.length > 1 &&
    section(
      "course",
      `Evidence against ${isPriced(course) ? "dollars" : "rollouts"}`,
      caption,
      courseChart(course, caption),
    )
  )
}

const glyphs = { pass: "✓", fail: "✕", invalid: "!" }

// The task's button leads to every rollout, so the marks need no tab stop each.
const cellMarkup = (cell: Cell) =>
  cell.rollouts.length === 0
    ? markup`<td class="muted">not run</td>`
    : markup`<td><span class="tally">${tally(cell)}</span>${cell.rollouts.map(
        ({ id, outcome, run }) =>
          markup`<button class="mark ${outcome}" tabindex="-1" data-rollout="${id}" title="run ${run}: ${outcome}" aria-label="run ${run}: ${outcome}">${glyphs[outcome]}</button>`,
      )}</td>`

const changeMarkup = (row: GridRow) => {
  const change = changeIn(row, 1)
  if (!change) return markup`<td class="muted">${change === null ? "–" : "0"}</td>`
  return markup`<td><b class="${change > 0 ? "pass" : "fail"}">${signed(change)}</b></td>`
}

export const gridSection = (experiment: Experiment) => {
  const { arms } = experiment
  const paired = arms.length === 2
  const rows = gridOf(experiment).map(
    (row) =>
      markup`<tr data-task="${row.task}"><td><button class="task"><b>${row.task}</b> ${titleOfTask(experiment, row.task)}</button></td>${row.cells.map(cellMarkup)}${paired && changeMarkup(row)}</tr>`,
  )
  const legend = Object.entries(glyphs).map(
    ([outcome, glyph]) => markup` <span class="mark ${outcome}">${glyph}</span> ${outcome} `,
  )
  return section(
    "grid",
    "Tasks",
    markup`Choose a task or a mark to read its rollouts. ${legend}`,
    tableAround("Tasks by arm", ["Task", ...arms, ...(paired ? ["Points"] : [])], rows),
  )
}

const MOST_NAMED_TASKS = 12

export const loadingSection = (experiment: Experiment) => {
  const rows = loadsOf(experiment, experiment.tested).map(
    ({ arm, item, known, loaded, passedWhenLoaded, tasks, visible }) => [
      markup`<b>${item}</b>${experiment.tested.some((it) => it.item === item) && markup` <span class="muted">under test</span>`}`,
      arm,
      `${visible} of ${known}`,
      `${loaded} of ${known}`,
      loaded === 0 ? "–" : `${passedWhenLoaded} of ${loaded}`,
      tasks.slice(0, MOST_NAMED_TASKS).join(", ") +
        (tasks.length > MOST_NAMED_TASKS ? ` and ${tasks.length - MOST_NAMED_TASKS} more` : ""),
    ],
  )
  const tracked = experiment.rollouts.some(({ loaded }) => loaded !== null)
  return section(
    "loading",
    "What loaded where",
    rows.length > 0
      ? "Valid rollouts in which a skill or rule was offered to the agent, and in which it entered the context."
      : tracked
        ? "No skill or rule was offered or loaded."
        : "What loaded was not recorded.",
    tableOf("Items by arm", ["Item", "Arm", "Offered", "Loaded", "Passed when loaded", "Loaded in tasks"], rows),
  )
}

export const rolloutsSection = (experiment: Experiment) => {
  const grid = gridOf(experiment)
  const first = best(grid, (row) => (toneOf(experiment.verdict) === "bad" ? -(changeIn(row, 1) ?? 0) : contrastOf(row)))
  const options = grid.map(
    (row) =>
      markup`<option value="${row.task}"${row === first && " selected"}>${row.task} ${titleOfTask(experiment, row.task)}</option>`,
  )
  const side = (id: string, label: string) =>
    markup`<label>${label} <select id="${id}-choice"></select></label><div id="${id}" class="pane"></div>`
  return section(
    "rollouts",
    "Rollouts side by side",
    markup`Long parts are cut here; <code>cortex show task/arm/run --full</code> prints them whole.<noscript> This section needs JavaScript.</noscript>`,
    markup`<label>Task <select id="task">${options}</select></label><div class="pair">${side("left", "This")}${side("right", "Against")}</div>`,
  )
}
