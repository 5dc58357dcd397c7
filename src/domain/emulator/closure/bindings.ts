import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import type * as Schema from "effect/Schema"
import { decodeStrictly } from "../../files/decode.js"
import { parseYaml } from "../../files/yaml.js"
import { type Chart, ChartFile } from "../contract/Chart.js"
import { type Contract, ContractFile } from "../contract/Contract.js"
import type { Role } from "../contract/fields.js"
import { type SourceMap, SourceMapFile } from "../contract/SourceMap.js"
import { type World, WorldFile } from "../contract/World.js"
import { type Finding, unreadable } from "../Stop.js"

/** A file of the closure that binds others. */
export type Document =
  | { readonly kind: "contract"; readonly value: Contract }
  | { readonly kind: "chart"; readonly value: Chart }
  | { readonly kind: "world"; readonly value: World }
  | { readonly kind: "sourceMap"; readonly value: SourceMap }

export const topKeys = {
  contract: "emulator_contract",
  chart: "environment_chart",
  world: "world",
  sourceMap: "session_source_map",
} as const

export type Field = ReadonlyArray<string | number>

/** One file's hold on another. */
export interface Binding {
  readonly ref: string
  readonly digest: string | undefined
  /** Where the digest is written, below the file's top key. */
  readonly field: Field
  readonly role: Role | "chart"
  readonly opens?: Document["kind"] | undefined
}

const bind = (
  ref: string | undefined,
  digest: string | undefined,
  field: Field,
  role: Binding["role"],
  opens?: Document["kind"],
): ReadonlyArray<Binding> => (ref === undefined ? [] : [{ ref, digest, field, role, opens }])

const bindAssets = (assets: Chart["closure"]["assets"] | undefined, ...field: Field) =>
  (assets ?? []).flatMap(({ ref, sha256, role }, index) =>
    bind(ref, sha256, [...field, "assets", index, "sha256"], role),
  )

export const bindingsOf = ({ kind, value }: Document): ReadonlyArray<Binding> => {
  switch (kind) {
    case "contract":
      return [
        ...value.atlas.charts.flatMap((entry, index) =>
          bind(
            entry.chart_ref,
            entry.chart_fingerprint,
            ["atlas", "charts", index, "chart_fingerprint"],
            "chart",
            "chart",
          ),
        ),
        ...bindAssets(value.actor?.assets, "actor"),
        ...bindAssets(value.comparison_policy.residual_judge?.assets, "comparison_policy", "residual_judge"),
      ]
    case "chart": {
      const { source, actor, evaluator } = value
      const { reset } = value.environment
      return [
        ...bind(
          source.source_bundle_ref,
          source.source_bundle_fingerprint,
          ["source", "source_bundle_fingerprint"],
          "source",
          "sourceMap",
        ),
        ...bind(actor.input_ref, actor.input_fingerprint, ["actor", "input_fingerprint"], "actor"),
        ...bind(
          reset.recipe_ref,
          reset.recipe_fingerprint,
          ["environment", "reset", "recipe_fingerprint"],
          "world",
          "world",
        ),
        ...bind(
          evaluator.evaluator_ref,
          evaluator.evaluator_fingerprint,
          ["evaluator", "evaluator_fingerprint"],
          "evaluator",
        ),
        ...bindAssets(value.closure.assets, "closure"),
      ]
    }
    case "world":
      return [
        ...value.reset.fixtures.flatMap(({ ref, sha256 }, index) =>
          bind(ref, sha256, ["reset", "fixtures", index, "sha256"], "fixture"),
        ),
        ...bindAssets(value.closure.assets, "closure"),
      ]
    case "sourceMap":
      return Object.entries(value.queries).flatMap(([name, query]) => [
        ...bind(query?.spec_ref, query?.spec_fingerprint, ["queries", name, "spec_fingerprint"], "source"),
        ...bind(query?.result_ref, query?.result_fingerprint, ["queries", name, "result_fingerprint"], "source"),
      ])
  }
}

const schemas = { contract: ContractFile, chart: ChartFile, world: WorldFile, sourceMap: SourceMapFile }

const isScenarioBased = (parsed: unknown) =>
  Predicate.hasProperty(parsed, "emulator_contract") &&
  Predicate.isRecord(parsed.emulator_contract) &&
  !("atlas" in parsed.emulator_contract)

export const parseDocument = (
  kind: Document["kind"],
  ref: string,
  text: string,
): Either.Either<Document, ReadonlyArray<Finding>> =>
  parseYaml(ref, text).pipe(
    Either.mapLeft(unreadable),
    Either.filterOrLeft(
      (parsed) => !isScenarioBased(parsed),
      (): ReadonlyArray<Finding> => [
        {
          reason: "invalid_environment",
          file: ref,
          field: "atlas.charts",
          detail: "is missing; the earlier, scenario-based form of EC-v1 is not read",
        },
      ],
    ),
    Either.flatMap((parsed) =>
      Either.mapLeft(decodeStrictly(schemas[kind] as Schema.Schema.AnyNoContext, ref, parsed), unreadable),
    ),
    Either.map((file: Record<string, unknown>) => ({ kind, value: file[topKeys[kind]] }) as Document),
  )

/** References start at the atlas root and stay below it. */
export const isInsideRef = (ref: string): boolean =>
  !/[\\\0]/.test(ref) && ref.split("/").every((part) => part !== "" && part !== "." && part !== "..")
