// A simulated repository that has used Cortex for a while. One sweep is real, and the other logs are variations of it.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { taskFingerprint } from "../dist/lib/domain/evolve/fingerprints.js"
import { listResults, openProject, readTasks } from "../dist/lib/index.js"
import { CortexLive } from "../dist/lib/layers/index.js"
import {
  commitAll,
  cortex,
  env,
  GREP_CHECK,
  idleProject,
  idleSweep,
  modules,
  repeat,
  timed,
  write,
} from "./support.mjs"

const DAY_MS = 86_400_000
const daysAgo = (days) => new Date(Date.now() - days * DAY_MS).toISOString()
const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("")
export const call = (program) => Effect.runPromise(Effect.provide(program, CortexLive))

const item = (index) => {
  const paths = index % 8 === 0 ? "" : `paths: ["src/part${index % 3}/**"]\n`
  const body = "Keep each change small, and run the tests before reporting.\n".repeat(index % 8 === 0 ? 1 : 30)
  return index % 2 === 1
    ? [`.claude/rules/rule-${index}.md`, `---\n${paths}---\n${body}`]
    : [`.claude/skills/skill-${index}/SKILL.md`, `---\ndescription: Use for part ${index}\n${paths}---\n${body}`]
}

const task = (id, commit) =>
  Object.entries({
    "task.yaml": `title: Fix value ${id}\nbase_sha: ${commit}\n`,
    "prompt.txt": `Value ${id} is wrong.\n`.repeat(20),
    "check.sh": GREP_CHECK,
    "fix.patch": `diff --git a/src/part0/module0.js b/src/part0/module0.js\n--- a/src/part0/module0.js\n+++ b/src/part0/module0.js\n@@ -1,2 +1,2 @@\n-export const value0 = 0\n+export const fixed = ${Number(id)}\n export const value1 = 0\n`,
  }).map(([name, text]) => [`.evolve/tasks/${id}/${name}`, text])

/** Ten tasks or as many as there are, three times in both arms. */
const log = ([start, row, , end], tasks, index, began) => {
  const chosen = repeat(Math.min(10, tasks.length), (place) => tasks[(7 * index + place) % tasks.length])
  const planned = chosen.map(({ id }) => id)
  const rows = repeat(6 * planned.length, (seq) => ({
    ...row,
    seq,
    v: start.arms[seq % 2],
    t: planned[(seq >> 1) % planned.length],
    r: 1 + Math.floor(seq / 2 / planned.length),
    pass: Number((seq * seq + index) % 5 < 2),
    secs: 60 + seq,
    tokens: 90_000 + index,
    cost_usd: 0.3,
    claim: "Done. ".repeat(40),
  }))
  const candidate = `candidate-${index >> 1}`
  const header = {
    ...start,
    t: began,
    epoch: Math.floor(Date.parse(began) / 1000),
    k: 3,
    jobs: rows.length,
    caps: { rollouts: rows.length, usd: null },
    planned,
    tasks: planned.join(" "),
    task_fingerprints: Object.fromEntries(chosen.map((one) => [one.id, taskFingerprint(one)])),
    arm_fingerprints: { ...start.arm_fingerprints, cand: `earlier${index}` },
    harness_cand: `earlier${index}`,
    candidate,
    title: candidate,
    candidates: { [candidate]: "earlier" },
  }
  return lines([header, ...rows, { ...end, runs: rows.length, jobs: rows.length }])
}

const session = (root, sessionId, timestamp) =>
  lines(
    repeat(50, (step) => [
      {
        type: "assistant",
        message: {
          content: [
            {
              type: "tool_use",
              id: `call${step}`,
              name: "Read",
              input: { file_path: join(root, `src/part0/module${step}.js`) },
            },
          ],
        },
      },
      {
        type: "user",
        message: {
          content: [{ type: "tool_result", tool_use_id: `call${step}`, content: "const a = 1\n".repeat(300) }],
        },
      },
    ])
      .flat()
      .map((record) => ({ ...record, cwd: root, sessionId, timestamp })),
  )

export const repositoryWith = async (name, size) => {
  const project = idleProject(name, modules(100), 1, GREP_CHECK)
  const { root, commits } = project
  timed(root, cortex("init"))
  idleSweep(project, 1)
  const ids = repeat(size.tasks, (index) => String(index + 1).padStart(2, "0"))
  write(root, {
    ...Object.fromEntries(repeat(size.files, (index) => [`lib/area${index % 50}/file${index}.js`, "x\n"])),
    ...Object.fromEntries([...repeat(size.items, item), ...ids.flatMap((id) => task(id, commits[0].commit))]),
    ".evolve/lessons.md": repeat(
      2 * size.experiments,
      (index) =>
        `${daysAgo(index % 365).slice(0, 10)} | no task | forgot step ${index % 17} of the release | do it first\n`,
    ).join(""),
  })
  commitAll(root)

  const opened = await call(openProject(root))
  const [tasks, [{ file }]] = await call(Effect.all([readTasks(opened), listResults(opened)]))
  const real = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
  for (let index = 0; index < size.experiments; index++) {
    const began = daysAgo(365 * (1 - index / size.experiments))
    write(root, { [`.evolve/runs/${began.replace(/[-:]|\..*/g, "")}-confirm.jsonl`]: log(real, tasks, index, began) })
  }
  for (let index = 0; index < size.sessions; index++)
    write(env.HOME, {
      [`.claude/projects/${root.replace(/\W/g, "-")}/s${index}.jsonl`]: session(root, `s${index}`, daysAgo(index % 7)),
    })
  return root
}
