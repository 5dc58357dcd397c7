import { basename, dirname, join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidRequest } from "../../domain/Refusal.js"
import { TrajectoryResult } from "../../domain/trajectory/ArmReport.js"
import { armFolders, runFiles, UNTOUCHED } from "../../domain/trajectory/layout.js"
import { changedInputs, RunHeader } from "../../domain/trajectory/Provenance.js"
import { manifestJson } from "../../domain/trajectory/request.js"
import { readLog } from "../experiment/readLog.js"
import { listFolder } from "../files.js"
import { note } from "../ports/Progress.js"
import { Store } from "../ports/Store.js"
import { Trees } from "../ports/Trees.js"
import { runOracles } from "./oracles.js"
import { makePrivateFolder } from "./privateRuntime.js"
import type { Run } from "./Run.js"
import { commitFixture, copyFixture } from "./workspaces.js"

export class OraclesAlreadyPass extends Schema.TaggedError<OraclesAlreadyPass>()("OraclesAlreadyPass", {}) {
  override get message() {
    return "Every oracle passes on the untouched fixture, so an arm would succeed by doing nothing."
  }
  get remedy() {
    return "Add an oracle that fails until the goal is met. If passing is the point, add --allow-passing-oracles."
  }
}

const freeze = Effect.fnUntraced(function* ({ folder, scenario, config, provenance }: Run) {
  const store = yield* Store
  const files = runFiles(folder)
  const keep = (path: string, content: string | Uint8Array, mode: number) =>
    Effect.zipRight(makePrivateFolder(dirname(path)), store.write(path, content, mode))
  yield* (yield* Trees).copy(scenario.fixture, files.fixture, scenario.entries)
  yield* makePrivateFolder(files.specs)
  for (const [path, content] of scenario.specs) yield* keep(join(files.specs, path), content, 0o400)
  yield* keep(files.config, config, 0o400)
  yield* keep(files.manifest, `${manifestJson(scenario.manifest)}\n`, 0o600)
  yield* keep(files.launcher, `${JSON.stringify(provenance.launcher, null, 2)}\n`, 0o600)
})

const judgeUntouched = Effect.fnUntraced(function* (run: Run, allowPassing: boolean) {
  yield* note("Running the oracles on the untouched fixture")
  const folders = armFolders(run.folder, UNTOUCHED, 1)
  yield* copyFixture(run, folders.oracleWorkspace)
  yield* commitFixture(folders.oracleWorkspace)
  const { results } = yield* runOracles(run, folders, Infinity)
  if (!allowPassing && results.every(({ status }) => status === "passed")) return yield* new OraclesAlreadyPass()
  for (const { id, status, message } of results)
    if (status !== "passed" && status !== "failed") yield* note(`Oracle ${id}: ${status}, since ${message}`)
  return results
})

/** Whether the folder is a run that ended before its start record, and so holds nothing that was paid for. */
export const neverBegan = Effect.fnUntraced(function* ({ folder }: Run) {
  const { lock, log, workspaces } = runFiles(folder)
  if (!(yield* (yield* FileSystem).exists(folder))) return false
  const names = yield* listFolder(folder)
  if (names.length > 0 && (!names.includes(basename(lock)) || names.includes(basename(workspaces)))) return false
  const { header, rows } = yield* readLog(log, TrajectoryResult)
  return header === undefined && rows.length === 0
})

/** Takes a run directory that is new or never began, empty, until the scope closes. */
const claimFolder = Effect.fnUntraced(function* (run: Run) {
  const fs = yield* FileSystem
  const { lock } = runFiles(run.folder)
  const refuseIfTaken = Effect.gen(function* () {
    if (!(yield* fs.exists(run.folder)) || (yield* neverBegan(run))) return
    yield* new InvalidRequest({
      problem: `The run directory ${run.folder} already exists.`,
      remedy: "Give another --run-id, or add --resume to continue that run.",
    })
  })
  yield* refuseIfTaken
  yield* makePrivateFolder(run.folder)
  yield* (yield* Store).lock(lock, { activity: "this trajectory run" })
  // Another process may have made a whole run of it in the meantime.
  yield* refuseIfTaken
  for (const name of yield* listFolder(run.folder))
    if (name !== basename(lock)) yield* fs.remove(join(run.folder, name), { recursive: true })
})

/** Makes the run directory, freezes the inputs in it and shows that the oracles can fail. A refusal leaves nothing. */
export const beginRun = Effect.fn("beginRun")(function* (run: Run, allowPassing: boolean) {
  const fs = yield* FileSystem
  yield* claimFolder(run)
  const untouched = yield* Effect.zipRight(freeze(run), judgeUntouched(run, allowPassing)).pipe(
    Effect.catchTag("ArmStopped", () =>
      Effect.fail(
        new InvalidRequest({ problem: "The fixture changed while it was copied.", remedy: "Run the command again." }),
      ),
    ),
    Effect.onError(() => Effect.ignore(fs.remove(run.folder, { recursive: true }))),
  )
  return { header: { provenance: run.provenance, untouched } satisfies RunHeader, planned: 0 }
})

/** Picks a run up again, provided that all it was bound to is unchanged. */
export const continueRun = Effect.fn("continueRun")(function* (run: Run) {
  const log = yield* readLog(runFiles(run.folder).log, TrajectoryResult)
  const header = yield* Schema.decodeUnknown(RunHeader)(log.header).pipe(
    Effect.mapError(
      () =>
        new InvalidRequest({
          problem: `No run has begun in ${run.folder}.`,
          remedy: "Check --run-id and --state-root, or start a new run without --resume.",
        }),
    ),
  )
  const changed = changedInputs(header.provenance, run.provenance)
  if (changed.length > 0) {
    return yield* new InvalidRequest({
      problem: `The run cannot continue, because this has changed since it began: ${changed.join(", ")}.`,
      remedy: "Restore what changed, or start a new run.",
    })
  }
  return { header, planned: log.caps?.rollouts ?? 0 }
})
