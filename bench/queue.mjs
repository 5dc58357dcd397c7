// The queue's throughput with a sleeping agent, and the coordinator's memory over many rollouts. Needs redis-server.
// usage: node bench/queue.mjs [rollouts for the memory case] [seconds that the agent sleeps]
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import { commitAll, env, executable as cortex, scratch, write as writeFiles } from "./support.mjs"

const SLOTS = 32
const WAVES = 3
const many = Number(process.argv[2] ?? 10_000)
const sleepSeconds = Number(process.argv[3] ?? 30)

const root = join(scratch, "repo")
const probe = createServer().listen(0, "127.0.0.1")
await once(probe, "listening")
const { port } = probe.address()
probe.close()
const password = randomUUID()
env.CORTEX_QUEUE = `redis://:${password}@127.0.0.1:${port}`

const children = []
const start = (program, args, ready) =>
  new Promise((started) => {
    const child = spawn(program, args, { cwd: scratch, env })
    children.push(child)
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => ready.test(text) && started())
  })
const write = (path, text) => writeFiles(root, { [path]: text })

const sweep = async (command, tasks, rollouts) => {
  write(
    ".evolve/config.yaml",
    JSON.stringify({
      agent: { name: "command", command },
      environment: { sandbox_root: join(scratch, "coordinator") },
    }),
  )
  const args = [
    "sweep",
    "--candidate",
    "idle",
    "--tasks",
    tasks.join(),
    "--k",
    `${rollouts / tasks.length / 2}`,
    "--max-runs",
    `${rollouts}`,
    "--json",
  ]
  const began = performance.now()
  const child = spawn(process.execPath, ["--require", join(root, ".evolve/peak.cjs"), cortex, ...args], {
    cwd: root,
    env,
    stdio: ["ignore", "pipe", "ignore"],
  })
  const score = JSON.parse(Buffer.concat(await child.stdout.toArray()))
  if (score.rollouts !== rollouts || score.invalid !== 0)
    throw new Error(`The sweep went wrong: ${JSON.stringify(score)}`)
  if (child.exitCode === null) await once(child, "exit")
  return {
    seconds: (performance.now() - began) / 1000,
    megabytes: Math.round(readFileSync(join(root, ".evolve/peak"), "utf8") / 1024),
  }
}

try {
  write("a.txt", "broken\n")
  const commit = commitAll(root)
  const tasks = Array.from({ length: 10 }, (_, index) => `1${index}`)
  for (const id of tasks) {
    write(`.evolve/tasks/${id}/task.yaml`, `base_sha: ${commit}\n`)
    write(`.evolve/tasks/${id}/prompt.txt`, "Fix it.\n")
    write(`.evolve/tasks/${id}/check.sh`, "grep -q fixed a.txt\n")
  }
  write(".evolve/candidate/idle/RULE.md", "Do nothing.\n")
  write(
    ".evolve/peak.cjs",
    'process.on("exit", () => require("fs").writeFileSync(".evolve/peak", String(process.resourceUsage().maxRSS)))',
  )
  await start(
    "redis-server",
    ["--bind", "127.0.0.1", "--port", `${port}`, "--requirepass", password, "--save", ""],
    /Ready to accept/,
  )
  for (const name of ["a", "b"]) {
    await start(
      process.execPath,
      [cortex, "worker", "--parallel", `${SLOTS / 2}`, "--sandbox-root", join(scratch, name)],
      /is ready/,
    )
  }

  const { seconds } = await sweep(["sleep", `${sleepSeconds}`], tasks.slice(0, 2), SLOTS * WAVES)
  console.log(
    `${SLOTS} slots, ${SLOTS * WAVES} rollouts of ${sleepSeconds} s, from a cold start: ${Math.round((100 * WAVES * sleepSeconds) / seconds)}% of ideal (target: 90%)`,
  )
  const { megabytes } = await sweep(["true"], tasks, many)
  console.log(`Peak memory of the coordinator over ${many} rollouts: ${megabytes} MB (target: under 200 at 10,000)`)
} finally {
  for (const child of children.toReversed()) if (child.kill()) await once(child, "exit")
}
