import { join } from "node:path"
import type { Settings } from "./settings/Settings.js"

/** Where Cortex keeps its files in a repository. */
export const evolvePaths = (root: string) => {
  const evolve = join(root, ".evolve")
  const at = (...parts: ReadonlyArray<string>) => join(evolve, ...parts)
  return {
    evolve,
    config: at("config.yaml"),
    tasks: at("tasks"),
    quarantine: at("tasks", "_broken"),
    candidates: at("candidate"),
    graveyard: at("graveyard"),
    runs: at("runs"),
    lessons: at("lessons.md"),
    journal: at("journal.md"),
    state: at("state.json"),
    baseline: at("baseline.json"),
    prunePlan: at("prune-plan.json"),
    jev: at("jev"),
    sweepLock: at("runs", ".lock"),
    preflightLock: at("runs", ".preflight.lock"),
    tasksLock: at("runs", ".tasks.lock"),
    servicesLock: at("runs", ".services.lock"),
  }
}

/** A repository with its effective settings, in which `~` is already expanded. */
export interface Project {
  readonly root: string
  readonly paths: ReturnType<typeof evolvePaths>
  readonly settings: Settings
}

/** What `cortex init` adds to `.gitignore`. */
export const ignoredByInit = [".evolve/runs/", ".evolve/candidate/", ".evolve/jev/", ".env"]
