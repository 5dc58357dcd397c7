import * as Schema from "effect/Schema"
import { parseRecord } from "../../files/jsonLines.js"
import type { Chart } from "../contract/Chart.js"
import type { Contract, Entry } from "../contract/Contract.js"
import { SourceEvent } from "../contract/SourceMap.js"
import type { World } from "../contract/World.js"
import { fingerprintBytes } from "../fingerprint.js"
import { type Closure, textAt } from "./Closure.js"

/** The events of a session. Lines that are not events are counted, since they could hide a leak. */
export interface Source {
  readonly ref: string
  readonly events: ReadonlyArray<SourceEvent>
  readonly unread: number
  readonly contamination: ReadonlyArray<string>
}

/** A chart with what it binds. */
export interface BoundChart {
  readonly ref: string
  readonly fingerprint: string
  readonly entry: Entry
  readonly chart: Chart
  readonly world: World | undefined
  readonly source: Source | undefined
}

export interface Atlas {
  readonly closure: Closure
  readonly contract: Contract
  readonly fingerprint: string
  /** Of the root's fingerprint and the charts', in order. */
  readonly identity: string
  readonly charts: ReadonlyArray<BoundChart>
}

const isEvent = Schema.is(SourceEvent)

const readSource = ({ files }: Closure, mapRef: string): Source | undefined => {
  const document = files.get(mapRef)?.document
  if (document?.kind !== "sourceMap") return undefined
  const ref = document.value.queries.events.result_ref
  const lines = textAt(files, ref)
    .split("\n")
    .filter((line) => line.trim() !== "")
  const events = lines.map((line): unknown => parseRecord(line)).filter(isEvent)
  return { ref, events, unread: lines.length - events.length, contamination: document.value.exclusions.contamination }
}

/** Nothing when the root cannot be read. Charts that cannot be read are left out. */
export const assembleAtlas = (closure: Closure): Atlas | undefined => {
  const root = closure.files.get(closure.root)
  if (root?.document?.kind !== "contract") return undefined
  const contract = root.document.value
  const sources = new Map<string, Source | undefined>()
  const charts = contract.atlas.charts.flatMap((entry): ReadonlyArray<BoundChart> => {
    const file = closure.files.get(entry.chart_ref)
    if (file?.document?.kind !== "chart") return []
    const chart = file.document.value
    const recipe = closure.files.get(chart.environment.reset.recipe_ref ?? "")?.document
    const mapRef = chart.source.source_bundle_ref ?? ""
    if (!sources.has(mapRef)) sources.set(mapRef, readSource(closure, mapRef))
    const world = recipe?.kind === "world" ? recipe.value : undefined
    return [{ ref: entry.chart_ref, fingerprint: file.fingerprint, entry, chart, world, source: sources.get(mapRef) }]
  })
  const identity = fingerprintBytes([root, ...charts].map(({ fingerprint }) => `${fingerprint}\n`).join(""))
  return { closure, contract, fingerprint: root.fingerprint, identity, charts }
}

export const isHoldout = ({ chart }: BoundChart): boolean => chart.split.partition === "holdout"

/** What a root entry must repeat of its chart. */
export const entryFields = ({ chart_id, kind, split }: Chart) => ({
  chart_id,
  kind,
  split_group: split.group_id,
  partition: split.partition,
})

/** Finds the charts that an experiment on this atlas names. */
export const chartFinder = ({ charts }: Atlas): ((id: string) => BoundChart) => {
  const byId = new Map(charts.map((bound) => [bound.chart.chart_id, bound]))
  return (id) => byId.get(id)!
}
