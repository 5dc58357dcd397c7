import { type Atlas, type BoundChart, isHoldout, type Source } from "../closure/Atlas.js"
import { type Closure, textAt } from "../closure/Closure.js"
import { actorRefs, asText, renderPacket } from "../runtime/packet.js"
import { type Finding, findingIn, found } from "../Stop.js"
import { Excerpts, occursIn, wordsOf } from "./excerpts.js"

type Files = Closure["files"]

const cutOf = ({ chart }: BoundChart) => chart.cut.actor_visible_through ?? 0

/** Whether the session itself had said this by the cut, so that the actor may know it. */
export const knownAtCut = (bound: BoundChart) =>
  occursIn(() => (bound.source?.events ?? []).filter(({ line }) => line <= cutOf(bound)).map(({ text }) => text))

/** What only a chart's evaluator may know, beside the session after the cut. */
export const evaluatorTexts = ({ chart }: BoundChart, files: Files): ReadonlyArray<string> => [
  textAt(files, chart.evaluator.evaluator_ref),
  chart.evaluator.residual_judge.rubric,
  ...chart.closure.assets.filter(({ role }) => role === "evaluator").map(({ ref }) => textAt(files, ref)),
  ...chart.actor.forbidden_context_refs
    .filter((ref) => files.get(ref)?.role !== "source")
    .map((ref) => textAt(files, ref)),
]

export const correctionTexts = ({ chart, source }: BoundChart): ReadonlyArray<string> =>
  (source?.events ?? []).filter(({ line }) => chart.source.correction_refs.includes(line)).map(({ text }) => text)

/** All that can reach the actor: its packet, and whatever the world or a mutation may show. */
const shownText = ({ chart, world }: BoundChart, packet: string): string => {
  const machine = world?.machine
  const shown = [
    ...chart.mutations.flatMap(({ values }) => values),
    ...(machine
      ? [
          machine.initial_state,
          machine.noise ?? "",
          ...machine.rules.flatMap(({ result, set }) => [result, set]),
          ...machine.adversarial.map(({ value }) => value),
        ]
      : []),
  ]
  return [packet, ...shown.map(asText)].join("\n")
}

const projectionFindings = ({ chart, ref }: BoundChart, files: Files) => {
  const hidden = [
    chart.evaluator.evaluator_ref,
    ...chart.actor.forbidden_context_refs,
    ...chart.closure.assets.filter(({ role }) => role !== "actor").map(({ ref }) => ref),
  ]
  return actorRefs(chart).map((visible) => {
    const role = files.get(visible)?.role
    const at = findingIn(ref)
    const field = visible === chart.actor.input_ref ? "actor.input_ref" : "actor.allowed_context_refs"
    if (role === undefined)
      return at(
        "invalid_environment",
        field,
        `${visible} is not bound; list it under closure.assets with the role actor`,
      )
    return (
      (role !== "actor" || hidden.includes(visible)) &&
      at("evaluator_contaminated", field, `${visible} is both shown to the actor and hidden from it`)
    )
  })
}

/** Each excerpt of a session with the last line that holds it. */
const indexSession = (source: Pick<Source, "events">) =>
  source.events.reduce((index, { line, text }) => index.add(text, line), new Excerpts<number>())

/** Holdout material by the chart that it belongs to: what its evaluator knows, and optionally its packet too. */
export const indexHoldout = ({ charts, closure: { files } }: Atlas, withPackets: boolean) =>
  charts.filter(isHoldout).reduce((index, bound) => {
    const texts = [
      ...evaluatorTexts(bound, files),
      ...correctionTexts(bound),
      withPackets ? renderPacket(bound.chart, files) : "",
    ]
    return texts.reduce((inner, text) => inner.add(text, bound), index)
  }, new Excerpts<BoundChart>())

const quote = (excerpt: string) => `"${excerpt}"`

/** The admission checks that need no sandbox. */
export const leakageFindings = (atlas: Atlas): ReadonlyArray<Finding> => {
  const { files } = atlas.closure
  const holdout = indexHoldout(atlas, false)
  const requests = new Map<string, BoundChart>()
  // Charts of one session are neighbours, so one index at a time is enough.
  let session: { readonly source: Source; readonly index: Excerpts<number> } | undefined

  return atlas.charts.flatMap((bound) => {
    const { chart, source, ref } = bound
    if (chart.kind === "observational") return []
    const at = findingIn(chart.actor.input_ref ?? ref)
    const packet = renderPacket(chart, files)
    const shown = shownText(bound, packet)
    const known = knownAtCut(bound)
    if (source && session?.source !== source) session = { source, index: indexSession(source) }

    const later =
      source && session?.index.foundIn(shown).find(({ excerpt, origin }) => origin > cutOf(bound) && !known(excerpt))
    const laterRef =
      source &&
      [...packet.matchAll(/\bline:(\d+)/g)].find(
        ([whole, line]) => Number(line) > cutOf(bound) && !known(wordsOf(whole).join(" ")),
      )
    const secret = evaluatorTexts(bound, files)
      .reduce((index, text) => index.add(text, true), new Excerpts<true>())
      .foundIn(shown)
      .find(({ excerpt }) => !known(excerpt))
    const held = isHoldout(bound) ? undefined : holdout.foundIn(shown).find(({ excerpt }) => !known(excerpt))
    const request = `${wordsOf(packet).join(" ")}\n${chart.environment.reset.expected_fingerprint ?? ""}`
    const twin = requests.get(request) ?? bound
    requests.set(request, twin)

    return found([
      ...projectionFindings(bound, files),
      later &&
        at(
          "historical_leakage",
          "actor.input_ref",
          `repeats line ${later.origin} of the session, which is after the cut of ${ref}: ${quote(later.excerpt)}`,
        ),
      laterRef &&
        at("historical_leakage", "actor.input_ref", `refers to ${laterRef[0]}, which is after the cut of ${ref}`),
      secret &&
        !later &&
        at(
          "evaluator_contaminated",
          "actor.input_ref",
          `the actor of ${ref} would see evaluator text: ${quote(secret.excerpt)}`,
        ),
      held &&
        at("holdout_contaminated", "actor.input_ref", `repeats hidden text of the holdout chart ${held.origin.ref}`),
      packet !== "" &&
        isHoldout(twin) !== isHoldout(bound) &&
        findingIn(ref)(
          "holdout_contaminated",
          "split.partition",
          `puts the same request as ${twin.ref}, across the holdout line`,
        ),
    ])
  })
}
