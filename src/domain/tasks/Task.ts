import { diffChars } from "diff"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { Bundle, type BundledFile, findText, hashBundle, textFile, textOf, under } from "../files/Bundle.js"
import { InvalidFile } from "../Refusal.js"
import { parseSwitch } from "../files/parseSwitch.js"

/** A starting commit, a prompt and hidden checks. */
export const Task = Schema.Struct({
  id: Schema.String,
  title: Schema.String,
  baseSha: Schema.String,
  prompt: Schema.String,
  /** Null when task.yaml does not say. */
  exclusive: Schema.NullOr(Schema.Boolean),
  holdout: Schema.Boolean,
  /** The task's folder. */
  files: Bundle,
})
export type Task = typeof Task.Type

/** task.yaml is read line by line, since `id: 09` and titles with colons mean other things in YAML. */
const entriesOf = (text: string) =>
  [...text.matchAll(/^[^\S\n]*(["']?)([A-Za-z][\w -]*?)\1[^\S\n]*:(.*)$/gm)].map(([, , written = "", value = ""]) => {
    const key = written
      .toLowerCase()
      .replace(/[ -]/g, "_")
      .replace(/^hold_out$/, "holdout")
    return [key, (key === "title" ? value : value.replace(/\s#.*/, "")).trim().replace(/^(["'])(.*)\1$/, "$2")] as const
  })

export const taskFields = (text: string): ReadonlyMap<string, string> => new Map(entriesOf(text))

/** The keys that change how a task runs or counts. Any other is a record, and people may add their own. */
const decisive = ["base_sha", "exclusive", "holdout", "setup"]

const oneSlipApart = (left: string, right: string) =>
  Math.abs(left.length - right.length) < 2 &&
  // Most keys are told apart by their letters alone, and a diff is slow.
  left.split("").filter((letter) => !right.includes(letter)).length < 2 &&
  diffChars(left, right, { maxEditLength: 2 }) !== undefined

/** What would otherwise be passed over in silence: a misspelt key, or the first of two values. */
const slipsIn = (text: string): ReadonlyArray<string> => {
  const entries = entriesOf(text)
  return decisive.flatMap((key) => [
    ...entries
      .filter(([written]) => written !== key && oneSlipApart(written, key))
      .map(([written]) => `task.yaml: unknown key ${written}; did you mean ${key}?`),
    ...(new Set(entries.filter(([written, value]) => written === key && value).map(([, value]) => value.toLowerCase()))
      .size > 1
      ? [`task.yaml gives ${key} two different values`]
      : []),
  ])
}

const withUnixLines = (file: BundledFile): BundledFile =>
  /^(check\.sh|precondition\.sh|prompt\.txt|task\.yaml)$/.test(file.path)
    ? textFile(file.path, textOf(file).replace(/\r\n?/g, "\n"), file.executable)
    : file

export const parseTask = (id: string, folder: Bundle): Either.Either<Task, InvalidFile> => {
  const files = folder.map(withUnixLines)
  const problems = ["task.yaml", "prompt.txt", "check.sh"].flatMap((name) => {
    const text = findText(files, name)?.trim()
    if (!text) return [`${name} is missing or empty`]
    return text.includes("\0") ? [`${name} holds a NUL byte; save it as plain UTF-8 text`] : []
  })
  const yaml = findText(files, "task.yaml") ?? ""
  const fields = taskFields(yaml)
  problems.push(...slipsIn(yaml))
  const baseSha = (fields.get("base_sha") ?? "").toLowerCase()
  if (!/^[0-9a-f]{7,64}$/.test(baseSha)) problems.push("task.yaml needs a base_sha of 7 or more hex digits")
  const flag = (key: string) => {
    const value = fields.get(key)?.toLowerCase()
    if (value && parseSwitch(value) === undefined)
      problems.push(`task.yaml: ${key} must be true or false, not "${value}"`)
    return parseSwitch(value) ?? null
  }
  const task = {
    id,
    title: fields.get("title") ?? "",
    baseSha,
    prompt: (findText(files, "prompt.txt") ?? "").trim(),
    exclusive: flag("exclusive"),
    holdout: flag("holdout") ?? false,
    files,
  }
  return problems.length === 0
    ? Either.right(task)
    : Either.left(new InvalidFile({ file: `.evolve/tasks/${id}`, problems }))
}

export const hashTasks = (tasks: ReadonlyArray<Task>): string =>
  hashBundle(tasks.flatMap((task) => under(task.id, task.files)))

/** Tasks with services or a machine-wide resource take turns. */
export const runsAlone = (task: Task, withServices: boolean): boolean =>
  task.exclusive === true || (!withServices && task.files.some((file) => file.path === "precondition.sh"))
