import { join } from "node:path"
import * as Effect from "effect/Effect"
import { layoutOf } from "../../domain/agent/layout.js"
import type { Harness } from "../../domain/experiment/Harness.js"
import type { Project } from "../../domain/Project.js"
import type { Settings } from "../../domain/settings/Settings.js"
import { readBundle } from "../files.js"

/** The paths that every arm takes from the live repository instead of the task's commit. */
export const harnessPaths = ({ agent, environment }: Settings): ReadonlyArray<string> => {
  const { skills, rules, instructions, alsoReads } = layoutOf(agent)
  return [
    ...new Set([
      skills,
      ...(rules === undefined ? [] : [rules]),
      instructions,
      ...alsoReads,
      ...environment.harness_files.map((path) => join(path, ".")),
    ]),
  ]
}

/** The harness as it stands in the working tree. */
export const liveHarness = Effect.fn("liveHarness")(function* (project: Project) {
  const owns = harnessPaths(project.settings)
  const files = yield* readBundle(project.root, owns, project.root)
  return {
    owns,
    files: [...new Map(files.map((file) => [file.path, file])).values()],
    model: project.settings.baseline.model,
  } satisfies Harness
})
