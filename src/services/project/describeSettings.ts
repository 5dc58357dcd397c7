import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { parseYaml } from "../../domain/files/yaml.js"
import type { Project } from "../../domain/Project.js"
import { settingsWarnings } from "../../domain/settings/warnings.js"
import { readOptional } from "../files.js"
import { jevSettings } from "../judge/jevSettings.js"

const leaves = (value: unknown, key: string): ReadonlyArray<readonly [string, unknown]> =>
  Predicate.isRecord(value) && key !== "environment.rollout_env"
    ? Object.entries(value).flatMap(([name, inner]) => leaves(inner, key === "" ? name : `${key}.${name}`))
    : [[key, value]]

/** Every effective setting by its dotted key, with its source. */
export const describeSettings = Effect.fn("describeSettings")(function* (project: Project) {
  const written = new Map(
    leaves(yield* parseYaml(project.paths.config, (yield* readOptional(project.paths.config)) ?? ""), ""),
  )
  const settings = leaves(project.settings, "").map(([key, value]) => ({
    key,
    value,
    source: Predicate.isNullable(written.get(key)) ? "default" : "config.yaml",
  }))
  // The judge's settings may also come from the environment and from .env files.
  const jev = yield* jevSettings(project)
  return {
    valid: true,
    settings: [...settings.filter(({ key }) => !key.startsWith("jev.")), ...jev.rows],
    warnings: [...settingsWarnings(project.settings), ...jev.warnings],
  }
})
