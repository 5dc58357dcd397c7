// Real workspaces in this process, on a scratch machine. The agent is a shell that runs its prompt.
import { execFileSync } from "node:child_process"
import { randomInt } from "node:crypto"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as Schema from "effect/Schema"
import { onTestFinished } from "vitest"
import { conditionsOf } from "../../src/domain/experiment/Job.js"
import { textFile } from "../../src/domain/files/Bundle.js"
import { Settings } from "../../src/domain/settings/Settings.js"
import { parseTask } from "../../src/domain/tasks/Task.js"
import { GitLive } from "../../src/layers/GitLive.js"
import { HostLive } from "../../src/layers/HostLive.js"
import { ProcessLive } from "../../src/layers/ProcessLive.js"
import { RolloutsLive } from "../../src/layers/RolloutsLive.js"
import { StoreLive } from "../../src/layers/StoreLive.js"
import { Executor } from "../../src/services/ports/Executor.js"
import { Host } from "../../src/services/ports/Host.js"
import { sandbox } from "../support/sandbox.js"

export { isolations } from "../support/bubblewrap.js"

const bundleOf = (files) => Object.entries(files).map(([path, text]) => textFile(path, text, text.startsWith("#!")))

export const rig = (isolation, { env = {}, host = {}, environment = {}, name = "my repo" } = {}) => {
  const machine = sandbox({ name, env })
  const sandboxRoot = join(machine.folder, "sandboxes")
  const temp = join(machine.folder, "temp")
  const scratchHost = Layer.map(HostLive, (context) =>
    Context.make(Host, {
      ...Context.get(context, Host),
      env: machine.env,
      home: machine.home,
      cwd: machine.root,
      temp,
      ...host,
    }),
  )
  const runtime = ManagedRuntime.make(
    RolloutsLive.pipe(
      Layer.provideMerge(Layer.merge(GitLive, StoreLive)),
      Layer.provideMerge(ProcessLive),
      Layer.provideMerge(Layer.merge(scratchHost, NodeFileSystem.layer)),
    ),
  )
  onTestFinished(() => runtime.dispose())
  const run = async (effect) =>
    Either.getOrThrowWith(await runtime.runPromise(Effect.either(Effect.scoped(effect))), (error) => error)

  /** `task` holds the task's files; `base` defaults to HEAD. */
  const job = ({
    base = machine.git("rev-parse", "HEAD"),
    task = {},
    harness = {},
    conditions = {},
    repository = machine.root,
    ...own
  }) => ({
    repository,
    task: Either.getOrThrow(
      parseTask(
        "01",
        bundleOf({ "task.yaml": `base_sha: ${base}\n`, "prompt.txt": "true", "check.sh": "true", ...task }),
      ),
    ),
    harness: { owns: [".claude/skills", ".claude/rules", "CLAUDE.md"], files: bundleOf(harness), model: "" },
    conditions: {
      ...conditionsOf(
        Schema.decodeSync(Settings)({
          agent: { name: "command", command: ["bash", "-ec", "{prompt}"] },
          collection: { transcripts_dir: join(machine.home, ".claude/projects") },
          environment: { isolation, sandbox_root: sandboxRoot, ...environment, ...own.environment },
        }),
      ),
      ...conditions,
    },
  })

  return {
    ...machine,
    sandboxRoot,
    run,
    job,
    /** The result, with the evidence and the recourse beside its fields. */
    rollout: async (script, options = {}) => {
      const planned = job({ ...options, task: { ...options.task, "prompt.txt": script } })
      const attempt = Effect.flatMap(Executor, (executor) =>
        Effect.flatMap(executor.venue(planned.conditions), (venue) => executor.rollout(planned, "key", venue)),
      )
      const { result, evidence, recourse } = await run(attempt)
      return { ...result, evidence, recourse }
    },
    check: (state, options = {}) =>
      run(Effect.flatMap(Executor, (executor) => executor.check({ ...job(options), state }))),
  }
}

/** A one-line bug with a test that shows it, the later commit that fixes it, and a task made of the two. */
export const plantBug = (machine, extra = {}) => {
  const base = machine.commit({
    "add.sh": "echo $(($1 - $2))\n",
    "test/add.sh": '[ "$(sh add.sh 2 3)" = "$(cat test/sum.txt)" ]\n',
    "test/sum.txt": "5\n",
    "CLAUDE.md": "old instructions\n",
    ".claude/rules/old.md": "old rule\n",
    ".evolve/lessons.md": "add means plus\n",
    ".gitignore": "out/\n*.log\n",
    ...extra,
  })
  const fixed = machine.commit({ "add.sh": "echo $(($1 + $2))\n" }, "Fix the sum")
  const task = { "check.sh": "sh test/add.sh\n", "fix.patch": `${machine.git("diff", base, fixed)}\n` }
  machine.write({ ".evolve/tasks/01/fix.patch": task["fix.patch"] })
  return { base, fixed, task }
}

export const FIX = "echo 'echo $(($1 + $2))' > add.sh"

/** A script whose children leave its group, its session and its environment. Their `duration` tells them apart. */
export const strayScript = (emptied = "env -i") => {
  const duration = `600.${randomInt(1e9)}`
  const sleep = `sh -c 'trap "" TERM; echo >> "$0"; exec sleep ${duration}' "$TMPDIR/up" >/dev/null 2>&1`
  const wait = `until [ "$(cat "$TMPDIR/up" 2>/dev/null | wc -l)" -eq 3 ]; do sleep 0.05; done`
  return {
    duration,
    script: `${sleep} & (cd /; setsid ${sleep} &); setsid ${emptied} ${sleep} & ${wait}; echo started`,
  }
}

export const countSleepers = (duration) =>
  execFileSync("sh", ["-c", "cat /proc/[0-9]*/cmdline 2>/dev/null || :"], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  }).split(`sleep\0${duration}\0`).length - 1

/** How many are left once the kernel has had time to deliver its signals. */
export const sleepers = async (duration) => {
  for (let round = 0; round < 100 && countSleepers(duration) > 0; round++) await setTimeout(50)
  return countSleepers(duration)
}
