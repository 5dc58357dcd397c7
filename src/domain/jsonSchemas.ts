import * as JSONSchema from "effect/JSONSchema"
import * as Schema from "effect/Schema"
import { ChartFile } from "./emulator/contract/Chart.js"
import { ContractFile } from "./emulator/contract/Contract.js"
import { WorldFile } from "./emulator/contract/World.js"
import { Settings } from "./settings/Settings.js"
import { LauncherFile } from "./trajectory/LauncherConfig.js"
import { Manifest } from "./trajectory/Manifest.js"

const note = <A, I>(schema: Schema.Schema<A, I>, description: string) =>
  Schema.optional(schema).annotations({ description })

/** An editor reads task.yaml as YAML, in which `id: 07` and some commit ids are numbers. */
const Word = Schema.Union(Schema.String, Schema.Number)
const Switch = Schema.Union(Schema.Boolean, Schema.Literal("yes", "no", "on", "off"))

const TaskFile = Schema.Struct(
  {
    id: note(Word, "The task's folder name"),
    title: note(Word, "One line on what was wrong"),
    base_sha: Word.annotations({ description: "The commit that still has the fault" }),
    exclusive: note(Switch, "Runs one rollout at a time"),
    holdout: note(Switch, "Stays out of proposals and themes"),
    setup: note(Schema.Literal("none"), "Skips the install step"),
  },
  { key: Schema.String, value: Schema.Unknown },
)

const generated =
  <A, I>(schema: Schema.Schema<A, I>) =>
  () =>
    JSONSchema.make(schema)

/** JSON Schemas of the files that people edit. */
export const jsonSchemas = {
  config: generated(Settings),
  task: generated(TaskFile),
  manifest: generated(Manifest),
  launcher: generated(LauncherFile),
  contract: generated(ContractFile),
  chart: generated(ChartFile),
  world: generated(WorldFile),
}
