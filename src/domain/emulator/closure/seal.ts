import { isCollection, parseDocument } from "yaml"
import { fingerprintBytes, fingerprintValue, sameFingerprint } from "../fingerprint.js"
import { entryFields } from "./Atlas.js"
import { bindingsOf, type Document, type Field, topKeys } from "./bindings.js"
import { type Closure, textAt } from "./Closure.js"

export type Edit = readonly [field: Field, value: unknown]

/** Sets values in a YAML file below its top key, keeping its comments. */
export const editYaml = (text: string, topKey: string, edits: ReadonlyArray<Edit>): string => {
  const document = parseDocument(text.replace(/\r\n?/g, "\n"))
  for (const [field, value] of edits) {
    const path = [topKey, ...field]
    for (let depth = 1; depth < path.length; depth++) {
      const parent = path.slice(0, depth)
      // A key that was left empty holds null, not a collection.
      if (!isCollection(document.getIn(parent)))
        document.setIn(parent, document.createNode(typeof path[depth] === "number" ? [] : {}))
    }
    document.setIn(path, value)
  }
  return document.toString({ lineWidth: 0, flowCollectionPadding: false })
}

/** What a file repeats of the files that it binds, beside their digests. */
const derivedEdits = ({ files }: Closure, { kind, value }: Document): ReadonlyArray<Edit> => {
  if (kind === "contract") {
    return value.atlas.charts.flatMap((entry, index) => {
      const chart = files.get(entry.chart_ref)?.document
      return Object.entries(chart?.kind === "chart" ? entryFields(chart.value) : {})
        .filter(([key, own]) => entry[key as keyof typeof entry] !== own)
        .map(([key, own]): Edit => [["atlas", "charts", index, key], own])
    })
  }
  if (kind !== "chart") return []
  const { recipe_ref = "", expected_fingerprint = "" } = value.environment.reset
  const world = files.get(recipe_ref)?.document
  if (world?.kind !== "world" || world.value.machine === undefined) return []
  const initial = fingerprintValue(world.value.machine.initial_state)
  return sameFingerprint(expected_fingerprint, initial)
    ? []
    : [[["environment", "reset", "expected_fingerprint"], initial]]
}

/** The new text of each file whose digests are stale, with bound files before those that bind them. */
export const sealClosure = (closure: Closure): ReadonlyMap<string, string> => {
  const rewritten = new Map<string, string>()
  const fingerprints = new Map<string, string>()
  const seal = (ref: string): string => {
    const file = closure.files.get(ref)
    if (file?.document === undefined || fingerprints.has(ref)) return fingerprints.get(ref) ?? file?.fingerprint ?? ""
    // Set first, so that a file that binds itself ends the walk; validation then reports it.
    fingerprints.set(ref, file.fingerprint)
    const edits = [
      ...derivedEdits(closure, file.document),
      ...bindingsOf(file.document).flatMap(({ ref: bound, digest = "", field }): ReadonlyArray<Edit> => {
        const actual = seal(bound)
        return sameFingerprint(digest, actual) ? [] : [[field, actual]]
      }),
    ]
    if (edits.length === 0) return file.fingerprint
    const text = editYaml(textAt(closure.files, ref), topKeys[file.document.kind], edits)
    rewritten.set(ref, text)
    fingerprints.set(ref, fingerprintBytes(text))
    return fingerprintBytes(text)
  }
  seal(closure.root)
  return rewritten
}
