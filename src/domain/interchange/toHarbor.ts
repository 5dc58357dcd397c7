import { stringify } from "smol-toml"
import { type Bundle, type BundledFile, textFile, under } from "../files/Bundle.js"
import type { RunnerName } from "../tasks/Expectations.js"
import type { Task } from "../tasks/Task.js"
import { taskField } from "../tasks/taskYaml.js"
import { toolFolders } from "../workspace/installPlan.js"

/** Where an exported task keeps its Cortex folder, but for the prompt and the fix. */
export const TASK_COPY = "tests/task"

export interface HarborSetting {
  /** "owner/name". */
  readonly repo: string
  readonly baseSha: string
  /** The starting tree's files. */
  readonly paths: ReadonlyArray<string>
  /** Tests and runner configuration that are put back before the check. */
  readonly restored: ReadonlyArray<string>
  /** The shell command that installs dependencies. */
  readonly setup: string | undefined
  readonly runner: RunnerName | undefined
  /** The program that grades a report, for a task with expected tests. */
  readonly grader: BundledFile | undefined
  readonly agentTimeoutS: number
  readonly checkTimeoutS: number
}

const images = [
  ["node:22-bookworm", /^(vitest|jest|mocha|ava|node:test)$/, /^package\.json$/],
  ["python:3.12-bookworm", /^(pytest|unittest)$/, /^(pyproject\.toml|setup\.py|requirements.*\.txt)$/],
  ["golang:1-bookworm", /^go test$/, /^go\.mod$/],
  ["rust:1-bookworm", /^cargo test$/, /^Cargo\.toml$/],
] as const

const dockerfile = ({ grader, paths, runner, setup }: HarborSetting): string => {
  const [image] =
    images.find(([, runners]) => runners.test(runner ?? "")) ??
    images.find(([, , manifest]) => paths.some((path) => manifest.test(path))) ??
    images[0]
  const isNode = image === images[0][0]
  const steps = [
    `FROM ${image}`,
    !isNode && grader && `COPY --from=${images[0][0]} /usr/local/bin/node /usr/local/bin/node`,
    image.startsWith("python") && "RUN pip install pytest uv",
    "WORKDIR /app",
    "COPY repo/ /app/",
    "RUN git init -q && git add -A -f && git -c user.name=cortex -c user.email=cortex@localhost commit -q -m start",
    `ENV PATH="${toolFolders.map((folder) => `/app/${folder}`).join(":")}:$PATH"`,
    setup && `RUN ${JSON.stringify(["bash", "-c", setup])}`,
  ]
  return `${steps.filter(Boolean).join("\n")}\n`
}

/** The image's history is one commit with an id of its own, which stands in for base_sha in the check. */
const testScript = ({ baseSha, grader }: HarborSetting) => `#!/usr/bin/env bash
tests=$(cd "$(dirname "$0")" && pwd)
logs=\${VERIFIER_LOGS:-/logs/verifier}
mkdir -p "$logs"
echo 0 > "$logs/reward.txt"

start=$(git rev-list --max-parents=0 HEAD | tail -n 1)
if [ -s "$tests/restore.list" ]; then
  git --literal-pathspecs checkout -q "$start" --pathspec-from-file="$tests/restore.list" --pathspec-file-nul || exit
fi
task=$(mktemp -d)
cp -R "$tests/task/." "$task"
sed -E "s/${baseSha.slice(0, 7)}[0-9a-f]*/$start/g" "$tests/task/check.sh" > "$task/check.sh"

export CORTEX_REPORT="$task/report"
bash "$task/check.sh"${grader ? `\nnode "$tests/${grader.path}" "$tests/task/tests.json" "$CORTEX_REPORT"` : ""} && echo 1 > "$logs/reward.txt"
exit 0
`

const solveScript = `#!/usr/bin/env bash
git apply --whitespace=nowarn "$(dirname "$0")/fix.patch"
`

/** A Harbor task folder, but for environment/repo. */
export const toHarbor = (task: Task, setting: HarborSetting): Bundle => {
  const config = {
    schema_version: "1.1",
    task: { name: `${setting.repo}-${task.id}`, description: task.title },
    metadata: {
      source: "cortex",
      repo: setting.repo,
      base_commit: setting.baseSha,
      mined_from: taskField(task, "mined_from"),
    },
    agent: { timeout_sec: setting.agentTimeoutS },
    verifier: { timeout_sec: setting.checkTimeoutS },
    environment: { build_timeout_sec: 1800 },
  }
  return [
    textFile("instruction.md", `${task.prompt}\n`),
    textFile("task.toml", stringify(config)),
    textFile("environment/Dockerfile", dockerfile(setting)),
    textFile("tests/test.sh", testScript(setting), true),
    textFile("tests/restore.list", setting.restored.join("\0")),
    ...under("tests", setting.grader ? [setting.grader] : []),
    ...under(
      TASK_COPY,
      task.files.filter(({ path }) => path !== "prompt.txt" && path !== "fix.patch"),
    ),
    textFile("solution/solve.sh", solveScript, true),
    ...under(
      "solution",
      task.files.filter(({ path }) => path === "fix.patch"),
    ),
  ]
}
