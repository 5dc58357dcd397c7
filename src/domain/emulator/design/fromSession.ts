import { isCorrection } from "../../evidence/corrections.js"
import type { SessionEvent } from "../../evidence/Session.js"
import { sha256 } from "../../files/digest.js"
import { maskSecrets, maskValue } from "../../secrets/mask.js"
import { allActionClasses } from "../contract/Decision.js"
import type { SourceEvent } from "../contract/SourceMap.js"
import { asText } from "../runtime/packet.js"
import { type Attribution, attribute } from "./attribute.js"
import { type Draft, inputRef, toYaml, type WrittenChart } from "./Draft.js"

export interface SourceSession {
  readonly id: string
  readonly file: string
  readonly fileDigest: string
  readonly events: ReadonlyArray<SourceEvent>
}

const MAX_MESSAGE_CHARS = 8000
const MAX_OUTPUT_CHARS = 2000
const MAX_PACKET_CHARS = 40_000

const clip = (text: string, limit: number) =>
  text.length <= limit ? text : `${text.slice(0, limit / 2)}\n[…]\n${text.slice(-limit / 2)}`

/** The part of a transcript's event that an atlas keeps, masked and bounded. */
export const sourceEventOf = (event: SessionEvent, secrets: ReadonlyArray<string>): SourceEvent | undefined => {
  const { line } = event
  const kept = (text: string, limit: number) => clip(maskSecrets(text, secrets), limit)
  if (event.sidechain) return undefined
  switch (event._tag) {
    case "Prompt":
      return { line, role: "user", text: kept(event.text, MAX_MESSAGE_CHARS) }
    case "Command":
      return { line, role: "user", text: kept(`/${event.name} ${event.text}`, MAX_MESSAGE_CHARS) }
    case "Reply":
      return { line, role: "assistant", text: kept(event.text, MAX_MESSAGE_CHARS) }
    case "ToolCall": {
      const input = maskValue(event.command === null ? (event.input ?? {}) : { command: event.command }, secrets)
      return { line, role: "tool_call", tool: event.name, text: clip(asText(input), MAX_OUTPUT_CHARS) }
    }
    case "ToolResult":
      return { line, role: "tool_result", text: kept(event.output, MAX_OUTPUT_CHARS) }
    default:
      return undefined
  }
}

/** A session that worked on an atlas has seen evaluators, and one that an actor wrote is no history. */
export const contaminationOf = (events: ReadonlyArray<SourceEvent>): string | undefined => {
  const line = events.find(({ text }) =>
    /\b(cortex emulator|emulator_contract|environment_chart|relied_on_facts)\b/.test(text),
  )?.line
  return line === undefined ? undefined : `line ${line} works on an atlas`
}

const speakers = { user: "User", assistant: "You", tool_call: "You called", tool_result: "Result" }

const spoken = ({ role, tool, text }: SourceEvent) => `${speakers[role]}${tool ? ` ${tool}` : ""}: ${text}`

/** The first request, and as much of what led up to the cut as fits. */
const conversation = ([first, ...rest]: ReadonlyArray<SourceEvent>) => {
  let room = MAX_PACKET_CHARS
  const dropped = rest.findLastIndex(({ text }) => (room -= text.length) < 0) + 1
  const parts = [
    ...(first ? [spoken(first)] : []),
    ...(dropped > 0 ? [`[${dropped} earlier events are left out]`] : []),
    ...rest.slice(dropped).map(spoken),
  ]
  return { text: `You are the coding agent in this conversation.\n\n${parts.join("\n\n")}\n`, dropped }
}

const reviewNote = ({ disputed, rule }: Attribution, correction: SourceEvent) =>
  ["# Disputed action", ...disputed.map(spoken), "# Correction", correction.text, "# Proposed rule", `${rule}\n`].join(
    "\n\n",
  )

const decisionDraft = (
  base: WrittenChart,
  events: ReadonlyArray<SourceEvent>,
  correction: SourceEvent,
  found: Attribution,
): Draft => {
  const id = base.chart_id
  const start = found.disputed[0]?.line ?? 0
  // Whatever the assistant said on its way to the action would give the action away.
  const cut =
    events.findLast(({ line, role }) => line < start && (role === "user" || role === "tool_result"))?.line ?? 0
  const { text, dropped } = conversation(events.filter(({ line }) => line <= cut))
  const evaluator_ref = `evaluators/${id}.md`
  return {
    chart: {
      ...base,
      kind: "normative_decision",
      harness_surface: "instructions",
      tags: [found.tag],
      source: {
        ...base.source,
        historical_action_refs: found.disputed.map(({ line }) => line),
        limitations: dropped > 0 ? ["The start of a long conversation is left out of the actor's input."] : [],
      },
      cut: {
        kind: "decision_boundary",
        actor_visible_through: cut,
        evaluator_only_after: cut,
        rationale: "Just before the disputed action.",
      },
      actor: { mode: "one_step_decision", input_ref: inputRef(id) },
      environment: {
        world_fidelity: "transcript_only",
        transition_model: "none",
        support: { judgeable: allActionClasses },
      },
      evaluator: {
        evaluator_ref,
        authority: {
          refs: [`line:${correction.line}`],
          attribution: found.disputed.length === 1 ? "direct" : "bounded",
          class: "explicit_user_correction",
        },
        hard_oracles: found.oracles,
        protected_dimensions: found.protects,
      },
      claim: { class: "harness_selection", confirmed: false },
    },
    files: [
      [inputRef(id), text],
      [evaluator_ref, reviewNote(found, correction)],
    ],
  }
}

/** One chart for each correction: a decision where one action can be blamed, else an observation. */
export const sessionDrafts = (
  { id, file, fileDigest, events }: SourceSession,
  split: WrittenChart["split"],
): ReadonlyArray<Draft> => {
  const name = `s-${sha256(id).slice(0, 8)}`
  const rows = events.map((event) => `${JSON.stringify(event)}\n`).join("")
  // A session that goes on gets a new folder, so that its earlier charts stay bound.
  const folder = `source/${name}-${sha256(rows).slice(0, 8)}`
  const session_source_map = {
    source: { session_id: id, root_session_id: id, path: file, path_sha256: `sha256:${fileDigest}` },
    queries: { events: { result_ref: `${folder}/results/events.jsonl` } },
    exclusions: { current_session: true, worker_policy: "subagents are left out" },
  }
  const sourceFiles: Draft["files"] = [
    [session_source_map.queries.events.result_ref, rows],
    [`${folder}/source-map.yaml`, toYaml({ session_source_map })],
  ]
  const prompts = events.flatMap(({ role }, index) => (role === "user" ? [index] : []))
  return prompts.slice(1).flatMap((index, previous) => {
    const correction = events[index]!
    const turn = events.slice((prompts[previous] ?? 0) + 1, index)
    const found = attribute(correction.text, turn)
    if (turn.length === 0 || (found === undefined && !isCorrection(correction.text))) return []
    const base: WrittenChart = {
      chart_version: "EC-chart-v1",
      chart_id: `${name}-${correction.line}`,
      kind: "observational",
      source: {
        source_kind: "session",
        session_id: id,
        root_session_id: id,
        source_bundle_ref: `${folder}/source-map.yaml`,
        correction_refs: [correction.line],
      },
      split,
    }
    const draft = found ? decisionDraft(base, events, correction, found) : { chart: base, files: [] }
    return [{ ...draft, files: [...sourceFiles, ...draft.files] }]
  })
}

export const hasCorrection = (session: SourceSession): boolean =>
  sessionDrafts(session, { group_id: "none", partition: "discovery" }).length > 0
