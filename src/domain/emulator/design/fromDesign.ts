import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { decodeStrictly } from "../../files/decode.js"
import { InvalidFile } from "../../Refusal.js"
import { ChartFile } from "../contract/Chart.js"
import { allActionClasses } from "../contract/Decision.js"
import { Id, mapOf, maybe } from "../contract/fields.js"
import { type Draft, inputRef, toYaml, type WrittenChart, worldRef } from "./Draft.js"

const Fields = Schema.Record({ key: Schema.String, value: Schema.Unknown })

/** Charts with their inputs and worlds written in place. Any other key of a chart is the chart's own. */
export const DesignFile = Schema.Struct({
  emulator_design: Schema.Struct({
    contract: mapOf(Schema.Unknown),
    charts: Schema.NonEmptyArray(
      Schema.Struct({ chart_id: Id, input: maybe(Schema.String), world: maybe(Fields) }, Fields),
    ),
  }),
})
export type Design = (typeof DesignFile.Type)["emulator_design"]

/** Mappings merge key by key; anything else that is written replaces the default. */
export const withDefaults = (defaults: unknown, written: unknown): unknown =>
  Predicate.isRecord(defaults) && Predicate.isRecord(written)
    ? Object.fromEntries(
        Object.keys({ ...defaults, ...written }).map((key) => [key, withDefaults(defaults[key], written[key])]),
      )
    : (written ?? defaults)

const defaultsOf = ({ chart_id, input, world, environment }: Design["charts"][number]): WrittenChart => ({
  chart_version: "EC-chart-v1",
  chart_id,
  kind: world ? "executable_episode" : input === undefined ? "observational" : "normative_decision",
  split: { group_id: chart_id, partition: "development" },
  actor:
    input === undefined ? {} : { mode: world ? "full_episode" : "one_step_decision", input_ref: inputRef(chart_id) },
  environment: world
    ? {
        world_fidelity: world.fidelity === "approximate" ? "approximate" : "exact",
        transition_model: "partial",
        reset: { kind: world.repository ? "git_worktree" : "fixture", recipe_ref: worldRef(chart_id) },
      }
    : Predicate.hasProperty(environment, "support")
      ? {}
      : { support: { judgeable: allActionClasses } },
  evaluator: { authority: { attribution: "direct", class: "human_attestation" } },
  claim: { class: "harness_selection" },
})

export const designDrafts = (file: string, design: Design): Either.Either<ReadonlyArray<Draft>, InvalidFile> =>
  Either.all(
    design.charts.map((written, index) => {
      const { input, world, ...own } = written
      const id = written.chart_id
      const chart = withDefaults(defaultsOf(written), own) as WrittenChart
      const files: Draft["files"] = [
        ...(input === undefined ? [] : [[inputRef(id), input] as const]),
        ...(world ? [[worldRef(id), toYaml({ world: { world_id: id, fidelity: "exact", ...world } })] as const] : []),
      ]
      if (design.charts.findIndex(({ chart_id }) => chart_id === id) !== index)
        return Either.left(new InvalidFile({ file, problems: [`charts.${index}.chart_id: ${id} is used twice`] }))
      return Either.mapBoth(decodeStrictly(ChartFile, file, { environment_chart: chart }), {
        onLeft: ({ problems }) =>
          new InvalidFile({
            file,
            problems: problems.map((problem) => problem.replace("environment_chart", `charts.${index}`)),
          }),
        onRight: (): Draft => ({ chart, files }),
      })
    }),
  )
