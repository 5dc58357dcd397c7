import * as Either from "effect/Either"
import { stringify } from "yaml"
import { parseManifest } from "../../src/domain/trajectory/parseManifest.js"

export const command = (id, argv, timeout = "1m") => ({ id, argv, claim_ids: ["works"], timeout })

/** A valid manifest, as people write it. Each section of `changes` is merged into its own. */
export const manifestWith = ({ repository, model, budget, oracle, ...changes } = {}) => ({
  schema_version: 1,
  id: "sample",
  repository: { fixture: "fixture", digest: `sha256:${"0".repeat(64)}`, ...repository },
  goal: "Fix the value.",
  acceptance: [{ id: "works", statement: "It works." }],
  surfaces: ["code"],
  allowed_changes: ["src/*"],
  model: { identifier: "m", build: "b", temperature: 0, seed: 1, context_budget_tokens: 8, ...model },
  arms: ["raw_tools", "cortex"],
  budget: {
    max_tool_calls: 10,
    max_wall_time: "4m",
    max_oracle_wall_time: "2m",
    max_trace_bytes: 1000,
    max_estimated_cost_micros: 100,
    ...budget,
  },
  oracle: { protected_paths: ["check.sh"], commands: [command("check", ["sh", "check.sh"])], ...oracle },
  ...changes,
})

export const parsed = (changes = {}) =>
  Either.getOrThrowWith(parseManifest("m.yaml", stringify(manifestWith(changes))), (error) => error)
