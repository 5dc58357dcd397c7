import { dirname, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { ROOT_FILE } from "../../domain/emulator/contract/Contract.js"
import { Partition } from "../../domain/emulator/contract/fields.js"
import type { Request } from "../../domain/emulator/contract/Request.js"
import { datasetNames } from "../../domain/emulator/report/datasets.js"
import { stop } from "../../domain/emulator/Stop.js"
import { note } from "../ports/Progress.js"
import { compareHarnesses } from "./compare.js"
import type { Spending } from "./conduct.js"
import { designAtlas, type DesignSource } from "./design.js"
import { exportExperiment } from "./export.js"
import { implementWorlds } from "./implement.js"
import { mutateCharts } from "./mutate.js"
import { atlasOfRequest, readRequest } from "./readRequest.js"
import { runHarness } from "./run.js"

const sourceOf = Effect.fnUntraced(function* (file: string, { source }: Request, near: (path: string) => string) {
  const moment = (key: "since" | "until") => {
    const text = source[key]
    if (text === undefined) return Effect.succeed(undefined)
    const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : NaN
    return Number.isNaN(time)
      ? stop("source_not_found", file, `source.${key}`, `"${text}" is not a date such as 2027-01-31`)
      : Effect.succeed(time)
  }
  if (source.revision !== undefined)
    yield* note("source.revision is not used: each task or world names its own commit.")
  const [design] = source.evidence_refs
  if (source.kind === "repository" || source.kind === "tests") return { kind: "tasks" } satisfies DesignSource
  if (source.kind !== "session" && source.kind !== "session_corpus" && source.kind !== "traces") {
    return design === undefined
      ? yield* stop(
          "source_not_found",
          file,
          "source.evidence_refs",
          `a source of kind ${source.kind} needs a design file here`,
        )
      : ({ kind: "design", file: near(design) } satisfies DesignSource)
  }
  const named = [
    ...(source.session_path ? [near(source.session_path)] : source.session_id ? [source.session_id] : []),
    ...source.evidence_refs.map(near),
  ]
  if (source.kind === "session" && named.length === 0)
    return yield* stop("source_not_found", file, "source.session_id", "name the session, or its session_path")
  return {
    kind: "sessions",
    sessions: named.length > 0 ? named : undefined,
    since: yield* moment("since"),
    until: yield* moment("until"),
    fingerprint: source.kind === "session" ? source.fingerprint : undefined,
  } satisfies DesignSource
})

/** Carries out an `emulator_request` file. Its paths start at its own folder. */
export const carryOutRequest = Effect.fn("carryOutRequest")(function* (file: string, spending: Spending = {}) {
  const read = yield* readRequest(file)
  if (read === undefined) return yield* stop("source_not_found", file, "emulator_request", "there is no such request")
  const { request, folder } = read
  const { mode, source, atlas, experiment, authorized_files, contract_path, output } = request
  const near = (path: string) => resolve(folder, path)
  if (mode === "design") {
    const out = atlas.root ?? (contract_path?.endsWith(ROOT_FILE) ? dirname(contract_path) : contract_path)
    const repository = source.repo ?? source.root
    const result = yield* designAtlas({
      source: yield* sourceOf(file, request, near),
      repository: repository && near(repository),
      id: atlas.atlas_id,
      out: out && near(out),
      target: request.target,
      kinds: atlas.chart_kinds.length > 0 ? atlas.chart_kinds : undefined,
      partitionOf: (name) => Partition.literals.find((partition) => atlas.partitions[partition].includes(name)),
    })
    return { mode, result }
  }
  const place = yield* atlasOfRequest(file, read)
  const datasets = datasetNames.filter((name) => output[name])
  const [candidate, ...others] = experiment.candidates
  if (others.length > 0 && (mode === "run" || mode === "mutate"))
    return yield* stop("multiple_factors", file, "experiment.candidates", `${mode} takes one harness`)
  switch (mode) {
    case "implement":
      return { mode, result: yield* implementWorlds(place) }
    case "run":
      return { mode, result: yield* runHarness(place, { ...spending, candidate, datasets }) }
    case "mutate":
      return { mode, result: yield* mutateCharts(place, { ...spending, candidate }) }
    case "export":
      return { mode, result: yield* exportExperiment(place, { datasets }) }
    case "compare":
      return {
        mode,
        result: yield* compareHarnesses(place, {
          ...spending,
          ...authorized_files,
          candidates: candidate === undefined ? undefined : experiment.candidates,
          maxCandidates: experiment.max_candidates,
          factor: experiment.factor,
          baseline: experiment.baseline_harness,
          datasets,
        }),
      }
  }
})
