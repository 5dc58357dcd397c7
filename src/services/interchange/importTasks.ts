import { basename, join, resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { type Bundle, hashBundle, textFile } from "../../domain/files/Bundle.js"
import { parseRecord } from "../../domain/files/jsonLines.js"
import { fromHarbor, harborParts } from "../../domain/interchange/fromHarbor.js"
import { fromInstance } from "../../domain/interchange/sweBench.js"
import { type Incoming, isContained, type Refused } from "../../domain/interchange/Transfer.js"
import { plainRunner } from "../../domain/mining/Runner.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest, LimitExceeded } from "../../domain/Refusal.js"
import { parseTask } from "../../domain/tasks/Task.js"
import type { TaskDraft } from "../../domain/tasks/TaskDraft.js"
import { taskField, taskYaml } from "../../domain/tasks/taskYaml.js"
import { ifMissing, listFolder, readBundle } from "../files.js"
import { Git } from "../ports/Git.js"
import { Host } from "../ports/Host.js"
import { createTask } from "../tasks/createTask.js"
import { readReporter } from "../tasks/readReporter.js"
import { readShelves } from "../tasks/readShelves.js"

export interface ImportOptions {
  /** A SWE-bench file, a Harbor task folder, or a folder of those. */
  readonly source: string
  /** SWE-bench: the test command. */
  readonly command?: string | undefined
  /** Harbor: the commit that the tasks start from. */
  readonly base?: string | undefined
}

const MAX_FILE_BYTES = 256 * 2 ** 20
const parseWhole = Schema.decodeUnknownOption(Schema.parseJson())

/** JSON lines, or one JSON document that is an instance or an array of them. */
const readSweBench = Effect.fn("readSweBench")(function* (file: string, command: string | undefined) {
  const text = yield* (yield* FileSystem).readFileString(file)
  const reporter = yield* readReporter(plainRunner("pytest"))
  const records = Option.match(parseWhole(text), {
    onSome: (whole) => [whole].flat().map((record, index) => ({ place: `item ${index + 1}`, record })),
    onNone: () =>
      text
        .split(/\r\n?|\n/)
        .flatMap((line, index) => (line.trim() ? [{ place: `line ${index + 1}`, record: parseRecord(line) }] : [])),
  })
  return records.map(({ place, record }): Incoming => {
    if (!Predicate.isRecord(record)) return { name: place, draft: Either.left("it is not a JSON object") }
    const name = Predicate.isString(record.instance_id) ? record.instance_id : place
    return { name, draft: fromInstance(record, command, reporter) }
  })
})

const readHarbor = Effect.fn("readHarbor")(function* (folder: string, base: string | undefined) {
  const fs = yield* FileSystem
  const isTask = Effect.fnUntraced(function* (path: string) {
    const info = yield* fs.stat(path).pipe(ifMissing(undefined))
    return info?.type === "Directory" && (yield* fs.exists(join(path, "task.toml")))
  })
  const children = (yield* listFolder(folder)).map((name) => join(folder, name))
  const folders = (yield* isTask(folder)) ? [folder] : yield* Effect.filter(children, isTask)
  return yield* Effect.forEach(folders, (path) =>
    readBundle(path, harborParts, folder).pipe(
      Effect.map((files) => fromHarbor(files, base)),
      Effect.catchTag("UnsafeLink", "LimitExceeded", ({ message }) => Effect.succeed(Either.left(message))),
      Effect.map((draft): Incoming => ({ name: basename(path), draft })),
    ),
  )
})

const identityOf = (baseSha: string, files: Bundle) =>
  `${baseSha.slice(0, 7)} ${hashBundle(files.filter(({ path }) => path === "fix.patch" || path === "check.sh"))}`

/** The draft with its commit's full id, if it makes a whole task in this repository. */
const admit = Effect.fnUntraced(function* (root: string, draft: TaskDraft) {
  const outside = draft.files.find(({ path }) => !isContained(path))
  if (outside) return Either.left(`it holds a file outside its folder, ${outside.path}`)
  const resolved = yield* (yield* Git)
    .resolve(root, [draft.baseSha])
    .pipe(Effect.catchTag("UnknownRevision", () => Effect.succeed([])))
  const [baseSha] = resolved
  if (baseSha === undefined)
    return Either.left(`this repository has no commit ${draft.baseSha}; fetch it, or import where it belongs`)
  return Either.mapBoth(parseTask("", [...draft.files, textFile("task.yaml", taskYaml({ base_sha: baseSha }))]), {
    onLeft: ({ problems }) => problems.join("; "),
    onRight: (): TaskDraft => ({ ...draft, baseSha }),
  })
})

/** Adds the tasks of a SWE-bench file or of Harbor folders to the suite. Runs none of their code. */
export const importTasks = Effect.fn("importTasks")(function* (
  project: Project,
  { source, command, base }: ImportOptions,
) {
  const fs = yield* FileSystem
  const path = yield* fs.realPath(resolve((yield* Host).cwd, source))
  const info = yield* fs.stat(path)
  if (info.size > MAX_FILE_BYTES)
    return yield* new LimitExceeded({
      subject: source,
      limit: "256 MiB",
      remedy: "Keep only this repository's instances in it.",
    })
  const incoming = info.type === "Directory" ? yield* readHarbor(path, base) : yield* readSweBench(path, command)
  if (incoming.length === 0) {
    return yield* new InvalidRequest({
      problem: `${source} holds no tasks.`,
      remedy: "Give a file of SWE-bench JSON lines, a folder with a task.toml, or a folder of such folders.",
    })
  }

  const present = new Map(
    (yield* readShelves(project, ["live"])).map((task) => [
      identityOf(taskField(task, "base_sha") ?? "", task.files),
      task.id,
    ]),
  )
  const imported: Array<{ readonly name: string; readonly id: string; readonly existed: boolean }> = []
  const refused: Array<Refused> = []
  for (const { name, draft } of incoming) {
    const admitted = Either.isLeft(draft) ? draft : yield* admit(project.root, draft.right)
    if (Either.isLeft(admitted)) {
      refused.push({ name, reason: admitted.left })
      continue
    }
    const identity = identityOf(admitted.right.baseSha, admitted.right.files)
    const existing = present.get(identity)
    const id = existing ?? (yield* createTask(project, admitted.right)).id
    present.set(identity, id)
    imported.push({ name, id, existed: existing !== undefined })
  }
  return { imported, refused }
})
