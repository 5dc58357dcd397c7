import { isUtf8 } from "node:buffer"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { Bundle, textFile } from "../files/Bundle.js"
import { describeProblems } from "../files/decode.js"
import { agentCommandsOf, checkScript } from "../mining/checkScript.js"
import { givenCommand, plainRunner } from "../mining/Runner.js"
import { shellWord } from "../shell.js"
import { type Expectations, expectationsFile } from "../tasks/Expectations.js"
import { fixOf, joinPatches, pathsOf, splitPatch } from "../tasks/patch.js"
import type { Task } from "../tasks/Task.js"
import { draftFrom, type TaskDraft } from "../tasks/TaskDraft.js"
import { isContained, refuse, titleFrom } from "./Transfer.js"

export const TEST_PATCH = "test.patch"

const Names = Schema.Array(Schema.String)
/** Published splits hold these lists either as arrays or as JSON in a string. */
const TestList = Schema.Union(Names, Schema.parseJson(Names))

const Instance = Schema.Struct({
  instance_id: Schema.String,
  base_commit: Schema.Trim.pipe(Schema.pattern(/^[0-9a-f]{7,64}$/i)),
  problem_statement: Schema.String,
  patch: Schema.String,
  test_patch: Schema.optionalWith(Schema.String, { default: () => "", nullable: true }),
  FAIL_TO_PASS: TestList,
  PASS_TO_PASS: Schema.optionalWith(TestList, { default: () => [], nullable: true }),
  /** The rest of an exported task's folder, since the classic fields hold no test command. */
  cortex: Schema.optional(Schema.Struct({ files: Bundle })),
})
type Instance = typeof Instance.Type

export interface Origin {
  /** "owner/name". */
  readonly repo: string
  readonly baseSha: string
  readonly testPatch: Uint8Array
}

export const toInstance = (task: Task, expectations: Expectations, { repo, baseSha, testPatch }: Origin) => {
  const [patch, test_patch] = [joinPatches(fixOf(task)), testPatch].map((bytes) =>
    isUtf8(bytes) ? Buffer.from(bytes).toString() : undefined,
  )
  if (patch === undefined || test_patch === undefined) return refuse("its patches are not UTF-8, which JSON needs")
  const files = task.files.filter(({ path }) => path !== "prompt.txt" && path !== "fix.patch")
  return Either.right({
    instance_id: `${repo.replace("/", "__")}-${task.id}`,
    repo,
    base_commit: baseSha,
    problem_statement: task.prompt,
    patch,
    test_patch,
    FAIL_TO_PASS: JSON.stringify(expectations.fail_to_pass),
    PASS_TO_PASS: JSON.stringify(expectations.pass_to_pass),
    hints_text: "",
    environment_setup_commit: baseSha,
    cortex: { files: Schema.encodeSync(Bundle)(files) },
  })
}

/** Puts the files that the test patch touches back as they were, so that it applies whatever the agent did. */
const applyTests = ({ base_commit, test_patch }: Instance): ReadonlyArray<string> => {
  const files = splitPatch(test_patch)
  const old = files.filter((file) => file.change !== "add").map((file) => file.from)
  const paths = (list: ReadonlyArray<string>) => list.map((path) => shellWord(`./${path}`)).join(" ")
  if (files.length === 0) return []
  return [
    `rm -rf ${paths(pathsOf(files))}`,
    ...old.map((path) => `git show ${shellWord(`${base_commit}:${path}`)} > ${paths([path])}`),
    `git apply --whitespace=nowarn "$here/${TEST_PATCH}"`,
  ]
}

/** Published lists cut a parametrised pytest name at its first space, which leaves a name that no test has. */
const isWhole = (id: string) => !id.includes("[") || id.endsWith("]")

const checkFor = (instance: Instance, command: string | undefined, pytestReporter: Bundle) => {
  const [failing, passing] = [instance.FAIL_TO_PASS, instance.PASS_TO_PASS]
  if (command === undefined && !failing.every((id) => /^[^:\s]+\.py::/.test(id)))
    return refuse("its tests are not named as pytest names them, so it needs --command")
  const runner = command === undefined ? plainRunner("pytest") : givenCommand(command)
  const usable = (ids: ReadonlyArray<string>) => (command ? ids : ids.filter((id) => id.includes("::") && isWhole(id)))
  const [fail_to_pass, pass_to_pass] = [usable(failing), usable(passing)]
  if (fail_to_pass.length === 0) return refuse("FAIL_TO_PASS names no whole test")
  const ids = [...fail_to_pass, ...pass_to_pass]
  const files = command ? [] : [...new Set(ids.map((id) => id.replace(/::.*/s, "")))]
  const expectations = {
    runner: runner.name,
    test_commands: agentCommandsOf(runner),
    files,
    fail_to_pass,
    pass_to_pass,
  }
  return Either.right([
    checkScript(runner, applyTests(instance), command ? ids : files),
    textFile(TEST_PATCH, instance.test_patch),
    ...(command === undefined || command.includes("CORTEX_REPORT") ? [expectationsFile(expectations)] : []),
    ...(command === undefined ? pytestReporter : []),
  ])
}

const endingInNewline = (patch: string) => (patch === "" || patch.endsWith("\n") ? patch : `${patch}\n`)

export const fromInstance = (
  record: unknown,
  command: string | undefined,
  pytestReporter: Bundle,
): Either.Either<TaskDraft, string> =>
  Either.gen(function* () {
    const decoded = yield* Either.mapLeft(Schema.decodeUnknownEither(Instance, { errors: "all" })(record), (error) =>
      describeProblems(error).join("; "),
    )
    const instance = { ...decoded, test_patch: endingInNewline(decoded.test_patch) }
    const { base_commit: baseSha, cortex, instance_id, patch, problem_statement: prompt } = instance
    if (splitPatch(patch).length === 0) return yield* refuse("its patch is empty, so nothing can prove it")
    if (!pathsOf(splitPatch(instance.test_patch)).every(isContained))
      return yield* refuse("its test_patch names a path outside the repository")
    const given = [textFile("prompt.txt", `${prompt.trim()}\n`), textFile("fix.patch", endingInNewline(patch))]
    if (cortex) return draftFrom([...cortex.files, ...given], baseSha)
    const check = yield* checkFor(instance, command, pytestReporter)
    return { title: titleFrom(prompt), baseSha, fields: { imported_from: instance_id }, files: [...given, ...check] }
  })
