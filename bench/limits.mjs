// Goes just past each limit that Cortex refuses, with a heap of 256 MB and 60 s, and shows what the refusal says and costs.
import { cpSync, truncateSync } from "node:fs"
import { join } from "node:path"
import {
  env,
  executable,
  GREP_CHECK,
  idleProject,
  modules,
  packageRoot,
  repeat,
  rounded,
  timedWithPeak,
  write,
} from "./support.mjs"

const MIB = 2 ** 20
const DEADLINE = "data:text/javascript,setTimeout(()=>process.exit(124),60000).unref()"
const sparse = (path, bytes) => (root) => {
  write(root, { [path]: "" })
  truncateSync(join(root, path), bytes)
}
const text = (path, content) => (root) => write(root, { [path]: content })
const asItIs = () => {}
const scenario = "trajectory run --manifest trajectory/scenario.yaml --launcher launcher.yaml"
const aliases = `a0: &a0 [x]\n${repeat(41, (at) => `a${at + 1}: &a${at + 1} [*a${at}]\n`).join("")}`

/** How to pass the limit, the command, and what its refusal must name. */
const cases = {
  "task size": [sparse(".evolve/tasks/01/data", 64 * MIB + 1), "sweep --candidate idle", "64 MiB"],
  "candidate size": [sparse(".evolve/candidate/idle/data", 64 * MIB + 1), "sweep --candidate idle", "64 MiB"],
  "harness size": [sparse(".claude/rules/large.md", 64 * MIB + 1), "skills", "64 MiB"],
  "text file": [sparse(".evolve/config.yaml", 256 * MIB + 1), "config", "256 MiB"],
  "YAML aliases": [text(".evolve/config.yaml", aliases), "config", "alias"],
  workers: [asItIs, "sweep --candidate idle --parallel 65", "64"],
  "rollouts of a sweep": [asItIs, "sweep --candidate idle -k 501", "1000"],
  "a huge sweep": [asItIs, "sweep --candidate idle -k 1000000000", "1000"],
  "import size": [sparse("tasks.jsonl", 256 * MIB + 1), "import tasks.jsonl", "256 MiB"],
  "manifest size": [sparse("trajectory/scenario.yaml", MIB + 1), scenario, "1024 KiB"],
  "launcher size": [sparse("launcher.yaml", 2 ** 16 + 1), scenario, "64 KiB"],
  repeats: [asItIs, `${scenario} --repeats 1001`, "1000"],
  "fixture file": [sparse("fixture/large", 256 * MIB + 1), "trajectory digest fixture", "256 MiB"],
  "atlas file": [sparse("atlas/emulator-spec.yaml", 64 * MIB + 1), "emulator validate atlas", "64 MiB"],
}

env.CORTEX_APPROVE_TRAJECTORY = "1"
const table = {}
for (const [index, [name, [prepare, line, expected]]] of Object.entries(cases).entries()) {
  const { root } = idleProject(`case${index}`, modules(1), 1, GREP_CHECK)
  write(root, { ".evolve/candidate/idle/RULE.md": "Do nothing.\n" })
  cpSync(join(packageRoot, "examples/trajectory"), join(root, "trajectory"), { recursive: true })
  prepare(root)
  const args = ["--max-old-space-size=256", "--import", DEADLINE, executable, ...line.split(" ")]
  const { cpu, megabytes, stderr, stdout } = timedWithPeak(root, args, { statuses: [1, 2] })
  const said = `${stderr}\n${stdout}`
    .replaceAll(`${root}/`, "")
    .split("\n")
    .find((one) => one.includes(expected))
  if (said === undefined) process.exitCode = 1
  table[name] = {
    "CPU s": rounded(cpu, 2),
    "peak MB": megabytes,
    refusal: (said ?? `UNCLEAR: ${stderr}`).slice(0, 130),
  }
}
console.table(table)
