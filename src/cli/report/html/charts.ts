import * as Plot from "@observablehq/plot"
import { parseHTML } from "linkedom"
import type { Course, Spent } from "../../../domain/report/Course.js"
import type { Finding } from "../../../domain/report/Experiment.js"
import { clip, dollars } from "../../../domain/wording.js"
import { inert } from "../../framework/text.js"
import { Markup, markup } from "../markup.js"
import { signed } from "../phrases.js"

const ACCENT = "var(--accent)"
const MUTED = "var(--muted)"
const WIDTH = 500

/** A static SVG. It takes its colours from the page, so one drawing serves light and dark. */
const chart = (description: string, options: Plot.PlotOptions): Markup => {
  const { document } = parseHTML("<!doctype html><html></html>")
  const svg = Plot.plot({ document, width: WIDTH, style: { fontSize: "12px" }, ...options })
  return markup`<div class="chart" role="img" aria-label="${description}">${new Markup(svg.outerHTML)}</div>`
}

const short = (name: string) => inert(clip(name, 20))

export const effectChart = (findings: ReadonlyArray<Finding>, description: string): Markup => {
  const rows = findings.flatMap(({ effect, name }) => (effect === null ? [] : [{ name, ...effect }]))
  const several = rows.length > 1
  return chart(description, {
    height: 84 + 44 * rows.length,
    marginTop: 16,
    marginBottom: 44,
    marginLeft: several ? 140 : 20,
    x: {
      domain: [-1, 1],
      ticks: 5,
      tickFormat: signed,
      grid: true,
      label: "← worse     points of pass rate     better →",
      labelAnchor: "center",
      labelArrow: "none",
    },
    y: {
      type: "band",
      axis: several ? "left" : null,
      label: null,
      tickSize: 0,
      tickFormat: short,
      domain: rows.map(({ name }) => name),
    },
    marks: [
      Plot.ruleX([0], { stroke: MUTED }),
      Plot.ruleY(rows, { y: "name", x1: "low", x2: "high", stroke: ACCENT, strokeWidth: 4, strokeLinecap: "round" }),
      Plot.dot(rows, { y: "name", x: "estimate", r: 7, fill: ACCENT, stroke: "var(--card)", strokeWidth: 2 }),
      Plot.text(rows, { y: "name", x: "estimate", text: (row) => signed(row.estimate), dy: -17, fontWeight: 600 }),
    ],
  })
}

export const isPriced = ({ points }: Course): boolean => points.some(({ costUsd }) => costUsd)

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 })
const wholeOnly = (value: number) => (Number.isInteger(value) ? String(value) : "")

export const courseChart = (course: Course, description: string): Markup => {
  const priced = isPriced(course)
  const x = (point: Spent) => (priced ? (point.costUsd ?? 0) : point.rollouts)
  const several = new Set(course.points.map(({ name }) => name)).size > 1
  const frame = {
    height: 200,
    marginLeft: 48,
    marginBottom: 40,
    marginTop: 28,
    marginRight: several ? 130 : 24,
    x: { zero: true, ticks: 5, label: priced ? "dollars spent" : "rollouts", tickFormat: priced ? dollars : wholeOnly },
  }
  // Lines are named at their ends, so none is told apart by colour.
  const line = (y: Plot.ChannelValue) => [
    Plot.line(course.points, { x, y, z: "name", stroke: ACCENT, strokeWidth: 2, curve: "step-after" }),
    Plot.dot(course.points, Plot.selectLast({ x, y, z: "name", fill: ACCENT, r: 4 })),
    several
      ? Plot.text(
          course.points,
          Plot.selectLast({ x, y, z: "name", text: ({ name }: Spent) => short(name), textAnchor: "start", dx: 8 }),
        )
      : null,
  ]
  if (course.of === "effect") {
    return chart(description, {
      ...frame,
      y: { domain: [-1, 1], ticks: 5, tickFormat: signed, grid: true, label: "points of pass rate" },
      marks: [
        Plot.areaY(course.points, {
          x,
          y1: "low",
          y2: "high",
          z: "name",
          fill: ACCENT,
          fillOpacity: 0.15,
          curve: "step-after",
        }),
        Plot.ruleY([0], { stroke: MUTED }),
        line("estimate"),
      ],
    })
  }
  const thresholds = [...new Set(course.points.map(({ threshold }) => threshold))]
  const shown = (value: number) => Math.min(1e9, Math.max(0.01, value))
  return chart(description, {
    ...frame,
    y: {
      type: "log",
      nice: true,
      ticks: 4,
      tickSize: 0,
      tickFormat: (value: number) => (Number.isInteger(Math.log10(value)) ? compact.format(value) : ""),
      label: "evidence",
    },
    marks: [
      Plot.ruleY([1], { stroke: MUTED, strokeOpacity: 0.4 }),
      Plot.ruleY(thresholds, { stroke: MUTED, strokeDasharray: "5 4" }),
      Plot.text([Math.max(...thresholds)], {
        y: (at: number) => at,
        text: (at: number) => `proven at ${compact.format(at)}`,
        frameAnchor: "left",
        dx: 6,
        dy: -9,
        fill: MUTED,
      }),
      line(({ value }: { value: number }) => shown(value)),
    ],
  })
}

/** One figure for each experiment, the oldest first. Unknown ones leave a gap. */
export const trendChart = (
  description: string,
  values: ReadonlyArray<number | null>,
  format: (value: number) => string,
  top?: number,
): Markup => {
  const points = values.map((value, at) => ({ experiment: at + 1, value }))
  const highest = top ?? values.reduce((most: number, value) => Math.max(most, value ?? 0), 0)
  return chart(description, {
    width: 330,
    height: 180,
    marginLeft: 52,
    marginBottom: 38,
    x: {
      domain: [0.5, values.length + 0.5],
      ticks: Math.min(6, values.length),
      tickFormat: wholeOnly,
      tickSize: 0,
      label: "experiment",
    },
    y: {
      domain: [0, highest || 1],
      nice: true,
      ticks: highest === 0 ? [0] : 4,
      grid: true,
      tickFormat: format,
      label: null,
    },
    marks: [
      Plot.line(points, { x: "experiment", y: "value", stroke: ACCENT, strokeWidth: 2 }),
      Plot.dot(points, { x: "experiment", y: "value", fill: ACCENT, r: values.length > 40 ? 1.5 : 3.5 }),
    ],
  })
}
