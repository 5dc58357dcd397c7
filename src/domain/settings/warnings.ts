import type { Settings } from "./Settings.js"

/** Settings that are legal one by one, yet work against each other. */
export const settingsWarnings = ({ baseline, environment, gates, measurement }: Settings): ReadonlyArray<string> => {
  const k = measurement.k.confirm
  const warnings = [
    baseline.model === "" && "baseline.model is not pinned, so a change of model cannot be detected",
    gates.min_net_runs > k &&
      `gates.min_net_runs (${gates.min_net_runs}) is above k.confirm (${k}), so one task alone can never clear it`,
    gates.regression_tolerance * k < 1 &&
      `gates.regression_tolerance is below one run in ${k}, so any lost run fails a sweep`,
    gates.regression_tolerance * k >= 2 && `gates.regression_tolerance lets a task lose two runs in ${k}`,
    ...environment.cache_dirs.map(
      (name) => name.includes("/") && `environment.cache_dirs entry "${name}" has a slash; entries are folder names`,
    ),
  ]
  return warnings.filter((warning) => warning !== false)
}
