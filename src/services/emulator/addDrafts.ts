import { dirname, join } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { audit } from "../../domain/emulator/audit/audit.js"
import type { Atlas, BoundChart } from "../../domain/emulator/closure/Atlas.js"
import { topKeys } from "../../domain/emulator/closure/bindings.js"
import { readClosure, type Reader, textAt } from "../../domain/emulator/closure/Closure.js"
import { armOf } from "../../domain/emulator/closure/harnesses.js"
import { type Edit, editYaml, sealClosure } from "../../domain/emulator/closure/seal.js"
import type { Contract } from "../../domain/emulator/contract/Contract.js"
import { chartRef, type Draft, toYaml } from "../../domain/emulator/design/Draft.js"
import { withDefaults } from "../../domain/emulator/design/fromDesign.js"
import { EmulatorStopped } from "../../domain/emulator/Stop.js"
import type { Project } from "../../domain/Project.js"
import { readBundle, writeBundle } from "../files.js"
import { jsonText, type Place, readerOf, writeInto } from "./folder.js"
import { readBaseline } from "./harnesses.js"

/** What a source offers. */
export interface Gathered {
  readonly drafts: (existing: ReadonlyArray<BoundChart>) => ReadonlyArray<Draft>
  /** What to say when there are none. */
  readonly lacking: string
  /** Fields of a new root. */
  readonly contract: Readonly<Record<string, unknown>> & { readonly origin: unknown }
  /** Where files that the drafts bind, and that the atlas lacks, are copied from. */
  readonly assetsIn?: string
}

interface Addition {
  readonly place: Place
  readonly project: Project | undefined
  readonly existing: Atlas | undefined
  readonly drafts: ReadonlyArray<Draft>
  readonly gathered: Gathered
  readonly defaults: object
  readonly ownerOnly: boolean
}

/** Git must not convert line ends, since digests are over exact bytes. */
const gitFiles = [
  [".gitattributes", "* -text\n"],
  [".gitignore", "/.lock\n/runs/\n/reports/\n/datasets/\n"],
] as const

const rootText = ({ existing, drafts, gathered, defaults, place }: Addition) => {
  const charts = drafts.map(({ chart }) => ({
    chart_ref: chartRef(chart.chart_id),
    required: chart.kind !== "observational",
  }))
  if (existing === undefined)
    return toYaml({
      [topKeys.contract]: withDefaults(withDefaults(defaults, gathered.contract), { atlas: { charts } }),
    })
  const { origin, atlas } = existing.contract
  return editYaml(textAt(existing.closure.files, place.root), topKeys.contract, [
    [["origin"], origin === gathered.contract.origin ? origin : "mixed"],
    ...charts.map((entry, index): Edit => [["atlas", "charts", atlas.charts.length + index], entry]),
  ])
}

/** Copies the live harness, unless the atlas already has a baseline. */
const freezeBaseline = Effect.fnUntraced(function* ({ place, project, ownerOnly }: Addition, contract: Contract) {
  const { arm, text, written } = yield* readBaseline(place, contract)
  if (text !== undefined) return
  const live =
    project && arm.files.length === 0
      ? yield* readBundle(project.root, contract.target.harness_roots, project.root)
      : []
  const files = [...new Map([...arm.files, ...live].map((file) => [file.path, file])).values()]
  if (live.length > 0) {
    // Half a copy would pass for a baseline that someone had put there.
    const fs = yield* FileSystem
    const folder = join(place.folder, dirname(arm.ref))
    const [staging, target] = [join(folder, ".unfinished"), join(folder, "files")]
    for (const path of [staging, target]) yield* fs.remove(path, { recursive: true, force: true })
    yield* writeBundle(staging, live)
    yield* fs.rename(staging, target)
  }
  const runtime_config = { ...written.runtime_config, model: project?.settings.baseline.model || null }
  yield* writeInto(
    place,
    [[arm.ref, jsonText(armOf(arm.ref, { ...written, runtime_config }, files).manifest)]],
    ownerOnly,
  )
})

/** Seals and audits in memory, so that nothing is written unless every admission check passes. The root goes last. */
export const addDrafts = Effect.fn("addDrafts")(function* (addition: Addition) {
  const { place, drafts, gathered, ownerOnly } = addition
  const pending = new Map<string, string | Uint8Array>([
    ...drafts.flatMap(({ chart, files }) => [
      ...files,
      [chartRef(chart.chart_id), toYaml({ [topKeys.chart]: chart })] as const,
    ]),
    [place.root, rootText(addition)],
  ])
  const [inAtlas, besideDesign] = [yield* readerOf(place.folder), yield* readerOf(gathered.assetsIn ?? place.folder)]
  const read: Reader<PlatformError, never> = Effect.fnUntraced(function* (ref) {
    const drafted = pending.get(ref)
    if (drafted !== undefined) return Buffer.from(drafted)
    const present = yield* inAtlas(ref)
    const content = present === "does not exist" ? yield* besideDesign(ref) : present
    if (content !== present && typeof content !== "string") pending.set(ref, content)
    return content
  })
  const unsealed = yield* readClosure(read)
  if (unsealed.faults.length > 0) return yield* new EmulatorStopped({ findings: unsealed.faults })
  for (const [ref, text] of sealClosure(unsealed)) pending.set(ref, text)
  const { atlas, findings } = audit(yield* readClosure(read))
  if (atlas === undefined || findings.length > 0) return yield* new EmulatorStopped({ findings })

  for (const [ref, text] of gitFiles) if ((yield* inAtlas(ref)) === "does not exist") pending.set(ref, text)
  yield* freezeBaseline(addition, atlas.contract)
  yield* writeInto(
    place,
    [...pending].sort(([left], [right]) => Number(left === place.root) - Number(right === place.root)),
    ownerOnly,
  )
})
