import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { parse, type TomlError } from "smol-toml"
import { fieldAt } from "../agent/fields.js"
import { type Bundle, findText, textFile, textOf } from "../files/Bundle.js"
import { syntaxProblem } from "../files/syntaxProblem.js"
import { parseYaml } from "../files/yaml.js"
import { splitPatch } from "../tasks/patch.js"
import { draftFrom, type TaskDraft } from "../tasks/TaskDraft.js"
import { TASK_COPY } from "./toHarbor.js"
import { refuse, titleFrom } from "./Transfer.js"

/** What `fromHarbor` reads of a task folder. The rest is the image's build context. */
export const harborParts = [
  "task.toml",
  "instruction.md",
  "tests",
  "solution",
  "steps",
  ...["Dockerfile", "docker-compose.yaml", "docker-compose.yml"].map((name) => `environment/${name}`),
]

const inside = (folder: string, bundle: Bundle): Bundle =>
  bundle.flatMap((file) =>
    file.path.startsWith(`${folder}/`) ? [{ ...file, path: file.path.slice(folder.length + 1) }] : [],
  )

const parseConfig = (text: string) =>
  Either.try({
    try: (): unknown => parse(text.replace(/\r\n?/g, "\n")),
    catch: (error) => {
      const { column, line, message } = error as TomlError
      return `task.toml: ${syntaxProblem(text, `${message.split("\n", 1)[0]} at line ${line}, column ${column}`)}`
    },
  })

const unsupported = (config: unknown, files: Bundle): string | undefined => {
  const compose = files.find(({ path }) => path.startsWith("environment/docker-compose"))
  const services = compose && fieldAt(Either.getOrUndefined(parseYaml(compose.path, textOf(compose))), "services")
  if (fieldAt(config, "steps") !== undefined || inside("steps", files).length > 0) return "it has several steps"
  if (Object.keys(services ?? {}).length > 1) return "it needs several services"
  if (Object.keys(fieldAt(config, "environment", "mcp_servers") ?? {}).length > 0) return "it needs MCP servers"
  if (
    fieldAt(config, "verifier", "environment") !== undefined ||
    fieldAt(config, "verifier", "environment_mode") === "separate"
  )
    return "it grades in a separate container"
  return Object.keys(fieldAt(config, "verifier", "env") ?? {}).length > 0
    ? "its verifier needs variables, and checks get no credentials"
    : undefined
}

/** A patch file of the solution, or a patch that solve.sh holds as a here-document. */
const solutionPatch = (files: Bundle): Uint8Array | undefined => {
  const documents = [
    ...(findText(files, "solution/solve.sh") ?? "").matchAll(/<<-? *["']?(\w+)["']?.*\n([^]*?\n)\1$/gm),
  ]
  return [
    ...inside("solution", files).flatMap(({ path, content }) => (/\.(patch|diff)$/.test(path) ? [content] : [])),
    ...documents.map(([, , body = ""]) => Buffer.from(body)),
  ].find((patch) => splitPatch(patch).length > 0)
}

const STORED = ".hidden"

/** Runs Harbor's test.sh with the container's fixed paths moved to this workspace, and reads its reward. */
const checkScript = (workdir: string) => `#!/usr/bin/env bash
set -u
scratch=$(mktemp -d)
cp -R "$(dirname "$0")/harbor-tests" "$scratch/tests"
mkdir -p "$scratch/logs/verifier"
ln -s "$PWD" "$scratch/work"
find "$scratch/tests" -type f -name '*${STORED}' | while IFS= read -r file; do
  if grep -Iq . "$file"; then
    sed -E -e "s#(^|[^[:alnum:]_./}])/(tests|logs)([^[:alnum:]_.-]|\\$)#\\1$scratch/\\2\\3#g" \\
      -e "s#(^|[^[:alnum:]_./}])${workdir}([^[:alnum:]_.-]|\\$)#\\1$scratch/work\\2#g" "$file" > "$scratch/moved"
    cat "$scratch/moved" > "$file"
  fi
  mv "$file" "\${file%${STORED}}"
done
bash "$scratch/tests/test.sh"
cd "$scratch/logs/verifier"
if [ -s reward.txt ]; then rewards=$(cat reward.txt)
elif [ -s reward.json ]; then rewards=$(grep -Eo ': *-?[0-9.]+' reward.json | tr -d ': ')
else echo "test.sh wrote no reward"; exit 127; fi
echo "$rewards" | awk '$1 + 0 < 1 { short = 1 } END { exit short }'
`

/** `base` names the commit that holds what the task's image holds, where task.toml does not. */
export const fromHarbor = (files: Bundle, base: string | undefined): Either.Either<TaskDraft, string> =>
  Either.gen(function* () {
    const config = yield* parseConfig(findText(files, "task.toml") ?? "")
    const obstacle = unsupported(config, files)
    if (obstacle) return yield* refuse(obstacle)
    const baseSha = [base, fieldAt(config, "metadata", "base_commit")].find(Predicate.isString)
    if (baseSha === undefined)
      return yield* refuse(
        "its task.toml has no metadata.base_commit, so it starts from a container image; name the commit that holds the same files with --base",
      )
    const patch = solutionPatch(files)
    if (patch === undefined) return yield* refuse("its solution holds no patch, so nothing can prove it")
    const prompt = (findText(files, "instruction.md") ?? "").trim()
    const given = [textFile("prompt.txt", `${prompt}\n`), { path: "fix.patch", executable: false, content: patch }]
    if (fieldAt(config, "metadata", "source") === "cortex")
      return draftFrom([...inside(TASK_COPY, files), ...given], baseSha)

    if (findText(files, "tests/test.sh") === undefined) return yield* refuse("it has no tests/test.sh")
    const workdirs = [
      ...(findText(files, "environment/Dockerfile") ?? "").matchAll(/^WORKDIR +(\/[\w/.-]*\w)\/?\s*$/gim),
    ]
    const name = fieldAt(config, "task", "name")
    return {
      title: titleFrom(prompt),
      baseSha,
      fields: { imported_from: Predicate.isString(name) ? name : undefined },
      files: [
        ...given,
        textFile("check.sh", checkScript(workdirs.at(-1)?.[1] ?? "/app"), true),
        ...inside("tests", files).map((file) => ({ ...file, path: `harbor-tests/${file.path}${STORED}` })),
      ],
    }
  })
