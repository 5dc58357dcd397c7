import * as Effect from "effect/Effect"
import { layoutOf } from "../../domain/agent/layout.js"
import { itemHash, sweepHash } from "../../domain/evolve/fingerprints.js"
import type { Harness } from "../../domain/experiment/Harness.js"
import type { Bundle } from "../../domain/files/Bundle.js"
import type { Project } from "../../domain/Project.js"
import { candidateItem, liveLocation, placeCandidate } from "../../domain/routing/candidate.js"
import { type Item, itemsOf, withoutItems } from "../../domain/routing/Item.js"
import { liveHarness } from "../project/liveHarness.js"
import { findLive, readCandidateFolder } from "../routing/liveItems.js"

export interface Candidate {
  readonly item: Item
  /** At their live paths. */
  readonly files: Bundle
  readonly hash: string
}

/** The skill or rule in `.evolve/candidate/<name>`. */
export const readCandidate = Effect.fn("readCandidate")(function* (project: Project, name: string) {
  const layout = layoutOf(project.settings.agent)
  const bundle = yield* readCandidateFolder(project, name)
  const item = yield* candidateItem(name, bundle, layout)
  const files = placeCandidate(item, bundle, layout)
  const candidate: Candidate = { item, files, hash: itemHash({ location: liveLocation(item, layout) }, files) }
  return candidate
})

/** The live harness, and what it becomes without the replaced items and with each candidate. */
export const readChange = Effect.fn("readChange")(function* (
  project: Project,
  candidateNames: ReadonlyArray<string>,
  replacedNames: ReadonlyArray<string>,
) {
  const layout = layoutOf(project.settings.agent)
  const base: Harness = yield* liveHarness(project)
  const live = itemsOf(base.files, layout)
  const candidates = yield* Effect.forEach(new Set(candidateNames), (name) => readCandidate(project, name))
  const replaced = yield* findLive(live, replacedNames)
  const rest: Harness = { ...base, files: withoutItems(base.files, replaced) }
  const withCandidate = (candidate: Candidate | undefined): Harness => ({
    ...rest,
    files: [...rest.files, ...(candidate?.files ?? [])],
  })
  const [only] = candidates.length === 1 ? candidates : []
  return {
    base,
    candidates,
    replaced,
    withCandidate,
    header: {
      mode: replaced.length > 0 ? ("replace" as const) : ("add" as const),
      candidate: only?.item.name ?? "",
      candidate_kind: only?.item.kind ?? "",
      candidate_tier: only?.item.tier ?? "",
      replaced: replaced.map(({ name }) => name),
      replaced_kinds: replaced.map(({ kind }) => kind),
      candidates: Object.fromEntries(candidates.map(({ hash, item }) => [item.name, hash])),
      under_test: Object.fromEntries(replaced.map((item) => [item.name, itemHash(item, base.files)])),
      harness_rest: sweepHash(rest, layout),
    },
  }
})
export type Change = Effect.Effect.Success<ReturnType<typeof readChange>>

export const titleOf = ({ candidates, replaced }: Change): string => {
  const [added, removed] = [
    candidates.map(({ item }) => item.name).join(", "),
    replaced.map(({ name }) => name).join(", "),
  ]
  if (removed === "") return added
  return added === "" ? `without ${removed}` : `${added} in place of ${removed}`
}
