import * as Schema from "effect/Schema"
import { Array as List, optional, String as Text, Struct } from "effect/Schema"
import { OracleResult, OracleTool, Pin } from "./ArmReport.js"

export const LauncherRecord = Struct({
  configDigest: Text,
  /** Masked. Empty for the built-in launcher. */
  argv: List(Text),
  resolvedPath: optional(Text),
  binaryDigest: optional(Text),
  scripts: optional(List(Pin)),
  agent: optional(Struct({ name: Text, version: Text, setup: Text })),
  /** For the built-in launcher, a digest of each arm's harness and tools. */
  conditions: optional(Schema.Record({ key: Text, value: Text })),
})
export type LauncherRecord = typeof LauncherRecord.Type

/** What a run is bound to. It continues only while all of this is unchanged. */
export const Provenance = Struct({
  manifestDigest: Text,
  repositoryDigest: Text,
  oracleDigest: Text,
  cortexConfigDigest: Text,
  launcher: LauncherRecord,
  oracleTools: List(OracleTool),
  isolation: Schema.Literal("bubblewrap", "portable"),
})
export type Provenance = typeof Provenance.Type

/** The start record of a run's log, beyond what the engine adds. */
export const RunHeader = Struct({
  provenance: Provenance,
  /** How the oracles judged the fixture before any arm changed it. */
  untouched: List(OracleResult),
})
export type RunHeader = typeof RunHeader.Type

export const changedInputs = (then: Provenance, now: Provenance): ReadonlyArray<string> => {
  const encode = Schema.encodeSync(Provenance)
  const [before, after] = [encode(then), encode(now)]
  return (Object.keys(before) as Array<keyof Provenance>).filter(
    (input) => JSON.stringify(before[input]) !== JSON.stringify(after[input]),
  )
}
