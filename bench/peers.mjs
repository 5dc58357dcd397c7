// `cortex sweep` beside promptfoo and skillgrade: 10 tasks x 2 arms x 3 repeats, one worker, an agent that does nothing,
// and for each rollout a fresh 200-file workspace and the same shell check. Needs Linux, and Node 22 for promptfoo.
// usage: npm install --prefix <folder> promptfoo skillgrade && node bench/peers.mjs <folder>
import { readdirSync, readFileSync, rmSync } from "node:fs"
import { join, resolve } from "node:path"
import {
  env,
  GREP_CHECK,
  idleProject,
  idleSweep,
  median,
  modules,
  repeat,
  rounded,
  scratch,
  timed,
  write,
} from "./support.mjs"

const [TASKS, REPEATS, ROLLOUTS, ROUNDS] = [10, 3, 60, 3]
if (process.argv[2] === undefined) throw new Error("Name the folder where promptfoo and skillgrade are installed.")
const installed = resolve(process.argv[2], "node_modules")
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"))
const label = (name) => `${name} ${readJson(installed, name, "package.json").version}`
const files = modules(200)
const under = (folder) => Object.fromEntries(Object.entries(files).map(([path, text]) => [join(folder, path), text]))

Object.assign(env, { PROMPTFOO_DISABLE_TELEMETRY: "1", PROMPTFOO_DISABLE_UPDATE: "1", PROMPTFOO_DISABLE_SHARING: "1" })

/** Every tool runs on this Node, in a namespace without a network. */
const offline = (cwd, args, options) =>
  timed(cwd, ["unshare", "--map-current-user", "--net", process.execPath, ...args], options)

const expectFailures = (name, failures) => {
  if (failures !== ROLLOUTS) throw new Error(`${name} graded ${failures} rollouts as failed, not ${ROLLOUTS}.`)
}

/** It has no workspaces of its own, so extension hooks make them. They copy with `cp`, to cost as little as they can. */
const promptfoo = () => {
  const root = join(scratch, "promptfoo")
  const workspace = join(root, "workspace")
  write(root, {
    ...under("fixture"),
    "check.sh": GREP_CHECK,
    "hooks.cjs": `const { execFileSync } = require("node:child_process")
      module.exports = (hook) => {
        if (hook === "beforeEach") execFileSync("cp", ["-R", __dirname + "/fixture", __dirname + "/workspace"])
        if (hook === "afterEach") execFileSync("rm", ["-r", __dirname + "/workspace"])
      }`,
    "check.cjs": `module.exports = () => {
      const { status } = require("node:child_process").spawnSync("bash", ["../check.sh"], { cwd: ${JSON.stringify(workspace)} })
      return { pass: status === 0, score: Number(status === 0), reason: "exit " + status }
    }`,
    "promptfooconfig.json": JSON.stringify({
      prompts: ["Fix {{task}}.", "Fix {{task}}, with the rule."],
      providers: ["exec: true"],
      extensions: ["file://hooks.cjs:hook"],
      defaultTest: { assert: [{ type: "javascript", value: "file://check.cjs" }] },
      tests: repeat(TASKS, (task) => ({ vars: { task: `task ${task}` } })),
    }),
  })
  const args = [
    "eval",
    "-c",
    "promptfooconfig.json",
    "--repeat",
    `${REPEATS}`,
    "-j",
    "1",
    "--no-cache",
    "--no-table",
    "--no-progress-bar",
    "-o",
    "out.json",
  ]
  return () => {
    const run = offline(root, [join(installed, ".bin/promptfoo"), ...args], { statuses: [100] })
    const { results } = readJson(root, "out.json").results
    expectFailures("promptfoo", results.filter(({ gradingResult }) => gradingResult?.reason === "exit 1").length)
    return run
  }
}

/** Its local provider, which is faster than its default of Docker. It has no arms, so each task gets twice the trials. */
const skillgrade = () => {
  const root = join(scratch, "skillgrade")
  const output = join(scratch, "skillgrade-output")
  write(root, {
    ...under("fixture"),
    "skills/idle/SKILL.md": "---\nname: idle\ndescription: Does nothing\n---\nDo nothing.\n",
    "eval.yaml": JSON.stringify({
      version: "1",
      skill: "skills/idle",
      defaults: { agent: "command", command: "true", provider: "local", trials: 2 * REPEATS },
      tasks: repeat(TASKS, (task) => ({
        name: `task-${task}`,
        instruction: "Fix it.",
        workspace: [{ src: "fixture/src", dest: "src" }],
        graders: [
          {
            type: "deterministic",
            weight: 1,
            run: `${GREP_CHECK}s=$?; echo "{\\"score\\":$((s == 0)),\\"details\\":\\"exit $s\\"}"`,
          },
        ],
      })),
    }),
  })
  return () => {
    rmSync(output, { recursive: true, force: true })
    const run = offline(root, [join(installed, ".bin/skillgrade"), "--parallel=1", `--output=${output}`])
    const results = join(output, "skillgrade/results")
    const trials = readdirSync(results).flatMap((name) => readJson(results, name).trials)
    expectFailures(
      "skillgrade",
      trials.filter(({ grader_results }) => grader_results[0]?.details.includes("exit 1")).length,
    )
    return run
  }
}

const peers = { [label("promptfoo")]: promptfoo(), [label("skillgrade")]: skillgrade() }
const rounds = repeat(ROUNDS, (round) => {
  const project = idleProject(`cortex${round}`, files, TASKS, GREP_CHECK)
  // The peers copy one fixture for all tasks. Mined tasks each start from a commit of their own, which costs Cortex more.
  const shared = idleProject(`shared${round}`, files, TASKS, GREP_CHECK)
  for (const { id } of shared.commits)
    write(shared.root, { [`.evolve/tasks/${id}/task.yaml`]: `base_sha: ${shared.commits[0].commit}\n` })
  return {
    ...Object.fromEntries(Object.entries(peers).map(([name, run]) => [name, run()])),
    "cortex, one commit, cold": idleSweep(shared, REPEATS, offline),
    "cortex, ten commits, cold": idleSweep(project, REPEATS, offline),
    "cortex, ten commits, next candidate": idleSweep(project, REPEATS, offline),
  }
})

const runs = Object.keys(rounds[0]).map((tool) => ({ tool, ...median(rounds.map((round) => round[tool])) }))
const fasterPeer = Math.min(...runs.filter(({ tool }) => tool in peers).map(({ seconds }) => seconds))
console.table(
  runs.map(({ tool, seconds }) => ({
    tool,
    seconds: rounded(seconds, 2),
    "speed against the faster peer": rounded(fasterPeer / seconds),
  })),
)
