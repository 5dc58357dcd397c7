import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { isWithin, textOf } from "../../domain/files/Bundle.js"
import { configuresRunner } from "../../domain/grading/runnerFiles.js"
import { isTestCode, isTestData } from "../../domain/grading/testCode.js"
import { toHarbor } from "../../domain/interchange/toHarbor.js"
import type { Project } from "../../domain/Project.js"
import { expectationsOf } from "../../domain/tasks/Expectations.js"
import { touchedFiles } from "../../domain/tasks/patch.js"
import { setupOf } from "../../domain/tasks/taskYaml.js"
import { installPlan, shapesInstall } from "../../domain/workspace/installPlan.js"
import { writeBundle } from "../files.js"
import { Host } from "../ports/Host.js"
import { commitFiles } from "../tasks/commitFiles.js"
import { convertTasks, type Exported, type ExportOptions, repositoryName } from "./exporting.js"
import { scratchIndex } from "./scratchIndex.js"
import { intoFreshFolder } from "./target.js"

const GRADER = "grader.mjs"

const writeTasks = Effect.fnUntraced(function* (project: Project, options: ExportOptions, out: string) {
  const fs = yield* FileSystem
  const { packageRoot } = yield* Host
  const { environment, measurement } = project.settings
  const repo = yield* repositoryName(project.root)
  const { exported, refused } = yield* convertTasks(
    project,
    options.tasks,
    Effect.fnUntraced(function* (task, baseSha) {
      const expectations = expectationsOf(task)
      if (Either.isLeft(expectations)) return Either.left(expectations.left.message)
      const start = yield* commitFiles(project.root, baseSha)
      if (start.submodules.length > 0) return Either.left(`its starting tree has a submodule, ${start.submodules[0]}`)

      const folder = join(out, task.id)
      const tree = join(folder, "environment", "repo")
      yield* fs.makeDirectory(tree, { recursive: true })
      const git = yield* scratchIndex(project.root, baseSha, tree)
      yield* git("rm", "--cached", "-r", "--force", "--quiet", "--ignore-unmatch", "--", ".evolve")
      yield* git("checkout-index", "--all")

      const paths = start.paths.filter((path) => !isWithin(path, ".evolve"))
      const manifests = yield* start.read(paths.filter(shapesInstall))
      const fixed = new Set(touchedFiles(task))
      const grader = expectations.right && {
        path: GRADER,
        executable: false,
        content: yield* fs.readFile(join(packageRoot, "dist", "cli", GRADER)),
      }
      const files = toHarbor(task, {
        repo,
        baseSha,
        paths,
        restored: paths.filter(
          (path) => isTestCode(path) || ((isTestData(path) || configuresRunner(path)) && !fixed.has(path)),
        ),
        setup: installPlan(
          setupOf(task, environment.setup),
          new Map(manifests.map((file) => [file.path, textOf(file)])),
        )?.script,
        runner: expectations.right?.runner,
        grader,
        agentTimeoutS: measurement.rollout_timeout_s,
        checkTimeoutS: measurement.check_timeout_s,
      })
      return Either.right(yield* writeBundle(folder, files))
    }, Effect.scoped),
  )
  return { exported, refused } satisfies Omit<Exported, "out">
})

/** Writes a Harbor folder for each task. Its image is built from the starting tree alone, without any history. */
export const exportHarbor = (project: Project, options: ExportOptions) =>
  intoFreshFolder(options.out, (folder) => writeTasks(project, options, folder))
