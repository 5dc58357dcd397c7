import { basename, dirname, join, resolve } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import * as Schema from "effect/Schema"
import { isWithin } from "../../domain/files/Bundle.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { Id } from "../../domain/trajectory/fields.js"
import { isGeneratedRunId, newRunId } from "../../domain/trajectory/layout.js"
import { ifMissing } from "../files.js"
import { Host } from "../ports/Host.js"
import type { Scenario } from "./openScenario.js"

/** The real path that a folder has, or will have once it is made. */
export const futureRealPath = (path: string): Effect.Effect<string, PlatformError, FileSystem> =>
  Effect.gen(function* () {
    const real = yield* (yield* FileSystem).realPath(path).pipe(ifMissing(undefined))
    return real ?? join(yield* futureRealPath(dirname(path)), basename(path))
  })

const repositoryAround = Effect.fnUntraced(function* (file: string) {
  const fs = yield* FileSystem
  for (let folder = dirname(file); ; folder = dirname(folder)) {
    // A worktree has a file there. An empty folder of that name makes no repository.
    const git = join(folder, ".git")
    if ((yield* fs.exists(git)) && ((yield* fs.stat(git)).type === "File" || (yield* fs.exists(join(git, "HEAD")))))
      return folder
    if (folder === dirname(folder)) return undefined
  }
})

/** Where a run's results go. Nothing is created. */
export const locateRun = Effect.fn("locateRun")(function* (scenario: Scenario, stateRoot: string, wantedId?: string) {
  const runId = wantedId ?? newRunId(yield* Clock.currentTimeMillis, yield* Random.nextIntBetween(0, 2 ** 32))
  if (!Schema.is(Id)(runId) && !isGeneratedRunId(runId)) {
    return yield* new InvalidRequest({
      problem: `"${runId}" cannot be a run id.`,
      remedy: "Start with a lowercase letter, and use at most 128 of a-z, 0-9, _ and -.",
    })
  }
  const folder = yield* futureRealPath(resolve((yield* Host).cwd, stateRoot, scenario.manifest.id, runId))
  const refuse = (problem: string) => new InvalidRequest({ problem, remedy: "Give a --state-root somewhere else." })
  if (isWithin(folder, scenario.fixture) || isWithin(scenario.fixture, folder))
    return yield* refuse(`The run directory ${folder} overlaps the fixture.`)
  const repository = yield* repositoryAround(scenario.file)
  if (repository !== undefined && isWithin(folder, repository))
    return yield* refuse(`The run directory ${folder} is inside the manifest's git repository.`)
  return { runId, folder }
})
