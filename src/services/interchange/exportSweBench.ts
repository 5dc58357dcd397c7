import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { TEST_PATCH, toInstance } from "../../domain/interchange/sweBench.js"
import { hiddenIn } from "../../domain/mining/checkScript.js"
import type { Project } from "../../domain/Project.js"
import { expectationsOf } from "../../domain/tasks/Expectations.js"
import type { Task } from "../../domain/tasks/Task.js"
import { writeBundle } from "../files.js"
import { Store } from "../ports/Store.js"
import { portableDiff } from "../tasks/fixPatch.js"
import { convertTasks, type Exported, type ExportOptions, repositoryName } from "./exporting.js"
import { scratchIndex } from "./scratchIndex.js"
import { freshFile } from "./target.js"

/** The patch that turns the starting commit's tests into the hidden ones. */
const testPatchOf = Effect.fn("testPatchOf")(function* (root: string, task: Task, baseSha: string) {
  const { files, removed } = hiddenIn(task.files)
  const paths = files.map((file) => file.path)
  if (paths.length === 0) return task.files.find(({ path }) => path === TEST_PATCH)?.content ?? new Uint8Array()
  const folder = yield* (yield* FileSystem).makeTempDirectoryScoped({ prefix: "cortex-tests-" })
  yield* writeBundle(folder, files)
  const git = yield* scratchIndex(root, baseSha, folder)
  yield* git("add", "--intent-to-add", "--force", "--", ...paths)
  return (yield* git(...portableDiff, baseSha, "--", ...paths, ...removed)).stdout
}, Effect.scoped)

/** Writes a line of SWE-bench JSON for each task that is graded by named tests. */
export const exportSweBench = Effect.fn("exportSweBench")(function* (project: Project, options: ExportOptions) {
  const out = yield* freshFile(options.out)
  const repo = yield* repositoryName(project.root)
  const { converted, ...outcome } = yield* convertTasks(
    project,
    options.tasks,
    Effect.fnUntraced(function* (task, baseSha) {
      const expectations = expectationsOf(task)
      if (Either.isLeft(expectations)) return Either.left(expectations.left.message)
      if (expectations.right === undefined)
        return Either.left("its check names no tests for FAIL_TO_PASS; `cortex export harbor` can hold it")
      const testPatch = yield* testPatchOf(project.root, task, baseSha)
      return toInstance(task, expectations.right, { repo, baseSha, testPatch })
    }),
  )
  if (converted.length > 0)
    yield* (yield* Store).write(out, converted.map((one) => `${JSON.stringify(one)}\n`).join(""))
  return { out, ...outcome } satisfies Exported
})
