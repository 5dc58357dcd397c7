import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { Bundle, type BundledFile, findText, hashBundle, textFile, textOf, under } from "../files/Bundle.js"
import { InvalidFile } from "../Refusal.js"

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
export const taskFields = (text: string): ReadonlyMap<string, string> =>
  new Map(
    [...text.matchAll(/^[ \t]*([A-Za-z_]+)[ \t]*:(.*)$/gm)].map(([, key = "", value = ""]) => [
      key.toLowerCase(),
      (key === "title" ? value : value.replace(/\s#.*/, "")).trim().replace(/^(["'])(.*)\1$/, "$2"),
    ]),
  )

const switches = new Map([
  ["true", true],
  ["yes", true],
  ["on", true],
  ["false", false],
  ["no", false],
  ["off", false],
])

const withUnixLines = (file: BundledFile): BundledFile =>
  /^(check\.sh|precondition\.sh|prompt\.txt|task\.yaml)$/.test(file.path)
    ? textFile(file.path, textOf(file).replace(/\r\n?/g, "\n"), file.executable)
    : file

export const parseTask = (id: string, folder: Bundle): Either.Either<Task, InvalidFile> => {
  const files = folder.map(withUnixLines)
  const problems = ["task.yaml", "prompt.txt", "check.sh"]
    .filter((name) => !findText(files, name)?.trim())
    .map((name) => `${name} is missing or empty`)
  const fields = taskFields(findText(files, "task.yaml") ?? "")
  const baseSha = (fields.get("base_sha") ?? "").toLowerCase()
  if (!/^[0-9a-f]{7,64}$/.test(baseSha)) problems.push("task.yaml needs a base_sha of 7 or more hex digits")
  const flag = (key: string) => {
    const value = fields.get(key)?.toLowerCase()
    if (value && !switches.has(value)) problems.push(`task.yaml: ${key} must be true or false, not "${value}"`)
    return switches.get(value ?? "") ?? null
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
