import * as Schema from "effect/Schema"
import { AgentSettings } from "./agent.js"
import { EnvironmentSettings } from "./environment.js"
import { section, setting, wholeNumber } from "./fields.js"
import { JevSettings } from "./jev.js"
import { GateSettings, MeasurementSettings } from "./measurement.js"

/** `.evolve/config.yaml`, with every default filled in. */
export const Settings = Schema.Struct({
  measurement: section(MeasurementSettings),
  gates: section(GateSettings),
  collection: section(
    Schema.Struct({
      min_valid_tasks: setting(wholeNumber(0), 3, "preflight exits 2 with fewer valid tasks"),
      min_theme_occurrences: setting(wholeNumber(1), 3, "How often a problem must recur to earn a candidate"),
      lookback_days: setting(wholeNumber(1), 7, "How far back themes reads transcripts"),
      transcripts_dir: setting(Schema.String, "~/.claude/projects", "Where Claude Code keeps your sessions"),
      stop_after_barren_cycles: setting(wholeNumber(1), 2, "Cycles in a row without a KEEP before the loop stops"),
      always_on_budget_chars: setting(wholeNumber(0), 3000, "Characters allowed in context on every turn"),
    }),
  ),
  prune: section(
    Schema.Struct({
      usage_days: setting(wholeNumber(1), 30, "How far back usage reads transcripts"),
      max_items: setting(wholeNumber(1), 3, "The most items in a routine prune pass"),
    }),
  ),
  baseline: section(
    Schema.Struct({
      model: setting(Schema.String, "", "The model of every rollout; empty takes the agent's default"),
      max_age_days: setting(wholeNumber(1), 30, "When baseline.json goes stale"),
    }),
  ),
  agent: section(AgentSettings),
  environment: section(EnvironmentSettings),
  jev: section(JevSettings),
})
export type Settings = typeof Settings.Type
