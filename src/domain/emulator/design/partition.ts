import { sha256 } from "../../files/digest.js"
import { wordsOf } from "../audit/excerpts.js"
import type { BoundChart } from "../closure/Atlas.js"
import type { Partition } from "../contract/fields.js"
import type { SourceEvent } from "../contract/SourceMap.js"
import type { Draft } from "./Draft.js"
import { sessionDrafts, type SourceSession } from "./fromSession.js"

const NEAR_IDENTICAL = 0.8

/** Slash commands such as /clear open many sessions that have nothing else in common. */
const requestOf = (events: ReadonlyArray<SourceEvent>) =>
  new Set(wordsOf(events.find(({ role, text }) => role === "user" && !/^\/\S+\s*$/.test(text))?.text ?? ""))

const overlap = (left: ReadonlySet<string>, right: ReadonlySet<string>) => {
  const shared = [...left].filter((word) => right.has(word)).length
  return shared / (left.size + right.size - shared)
}

/** The first group of a kind is for writing candidates; the next two are the least that can confirm one. */
const partitionAt = (index: number): Partition =>
  index === 1 || (index > 0 && index % 2 === 0) ? "holdout" : "development"

/** Drafts whose groups follow sessions and near-identical requests. A group that exists keeps its partition. */
export const groupedDrafts = (
  sessions: ReadonlyArray<SourceSession>,
  existing: ReadonlyArray<BoundChart>,
): ReadonlyArray<Draft> => {
  const known = existing.flatMap(({ chart, source }) =>
    source
      ? [
          {
            session: chart.source.root_session_id,
            request: requestOf(source.events),
            split: chart.split,
            tag: chart.tags[0],
          },
        ]
      : [],
  )
  return sessions.flatMap((session) => {
    const request = requestOf(session.events)
    const group_id = `g-${sha256(session.id).slice(0, 8)}`
    const drafts = sessionDrafts(session, { group_id, partition: "discovery" })
    if (drafts.length === 0) return []
    const tag = drafts.flatMap(({ chart }) => chart.tags ?? [])[0]
    const kin =
      known.find((other) => other.session === session.id) ??
      known.find((other) => overlap(request, other.request) >= NEAR_IDENTICAL)
    const alike = new Set(known.filter((other) => other.tag === tag).map(({ split }) => split.group_id)).size
    const split = kin?.split ?? { group_id, partition: tag === undefined ? "discovery" : partitionAt(alike) }
    known.push({ session: session.id, request, split, tag })
    return drafts.map((draft) => ({ ...draft, chart: { ...draft.chart, split } }))
  })
}

/** Moves the groups that are named, by their own id or that of a chart or session in them. */
export const withPartitions = (
  drafts: ReadonlyArray<Draft>,
  wanted: (name: string) => Partition | undefined,
): ReadonlyArray<Draft> => {
  const moved = new Map(
    drafts.flatMap(({ chart: { chart_id, split, source } }) => {
      const partition = wanted(chart_id) ?? wanted(split.group_id) ?? wanted(source?.session_id ?? "")
      return partition ? [[split.group_id, partition] as const] : []
    }),
  )
  return drafts.map(({ chart, files }) => ({
    files,
    chart: { ...chart, split: { ...chart.split, partition: moved.get(chart.split.group_id) ?? chart.split.partition } },
  }))
}
