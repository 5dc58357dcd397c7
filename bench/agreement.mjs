// Whether the simulation tells the truth about the product: `cortex evaluate`, with real git, workspaces and checks
// and a seeded random command agent, beside the simulated policy on the same worlds. Needs `npm run build`.
// usage: node bench/agreement.mjs [worlds]
import { execFile } from "node:child_process"
import { readFileSync, rmSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { promisify } from "node:util"
import { additionPolicy } from "../dist/policies.js"
import { commitAll, env, executable, repeat, rounded, scratch, write } from "./support.mjs"
import { simulate } from "./verdicts/simulate.mjs"
import { agentFor, kinds, makeSuite, stream, suites } from "./verdicts/worlds.mjs"

const WORLDS = Number(process.argv[2] ?? 14)
const TASKS = 6
const SIMULATIONS = 200

const root = join(scratch, "repo")

// A sealed agent cannot keep a random stream between rollouts, so it asks this process how each one goes.
let agent
const dice = createServer((request, response) => {
  const [, task, arm] = request.url.split("/")
  const { pass, exposed } = agent({ task, arm })
  response.end(`${Number(pass)} ${exposed ? '"idea"' : ""}\n`)
})
await new Promise((listening) => dice.listen(0, "127.0.0.1", listening))
const AGENT = `task=$(cat); arm=$([ -e .claude/rules/idea.md ] && echo cand || echo base)
exec 3<>/dev/tcp/127.0.0.1/${dice.address().port}; printf 'GET /%s/%s HTTP/1.0\\r\\n\\r\\n' "$task" "$arm" >&3
read -r pass loaded < <(tail -n 1 <&3)
[ "$pass" = 1 ] && echo fixed > answer.txt
echo "{\\"rules\\": [$loaded], \\"visible\\": [$loaded]}"`

const ids = repeat(TASKS, (index) => `0${index + 1}`)
write(root, { "answer.txt": "broken\n" })
const base = commitAll(root)
for (const id of ids) {
  write(root, {
    [`.evolve/tasks/${id}/task.yaml`]: `base_sha: ${base}\n`,
    [`.evolve/tasks/${id}/prompt.txt`]: id,
    [`.evolve/tasks/${id}/check.sh`]: "grep -q fixed answer.txt\n",
    [`.evolve/tasks/${id}/fix.patch`]: "--- a/answer.txt\n+++ b/answer.txt\n@@ -1 +1 @@\n-broken\n+fixed\n",
  })
}
write(root, {
  ".evolve/candidate/idea/RULE.md": "An idea.\n",
  ".evolve/config.yaml": JSON.stringify({
    agent: { name: "command", command: ["bash", "-c", AGENT], reports: ["loading"] },
    environment: { sandbox_root: join(scratch, "sandboxes") },
  }),
})

const simulated = (tasks, seed, dieSeed) => {
  const given = tasks.map(({ id, theme }) => ({ id, theme, reachable: true }))
  const roll = agentFor(tasks, stream(dieSeed))
  const seen = (request) => {
    const outcome = roll(request)
    return { ...outcome, loaded: outcome.exposed }
  }
  const { verdict, rollouts } = simulate(additionPolicy({ seed, candidates: [{ arm: "cand", tasks: given }] }), seen)
  return { verdict: verdict?.[0].verdict ?? "INCONCLUSIVE", rollouts }
}

const runs = { "cortex evaluate": [], "simulated, same seeds": [], [`simulated, ${SIMULATIONS} seeds a world`]: [] }
const [real, paired, many] = Object.values(runs)
for (let world = 0; world < WORLDS; world++) {
  const kind = Object.values(kinds)[world % Object.keys(kinds).length]
  const suite = world % 2 === 0 ? suites.solid : suites.noisy
  const tasks = makeSuite(suite, kind, TASKS, stream(world)).map((task, index) => ({ ...task, id: ids[index] }))
  const dieSeed = (world + 1) * 1000
  agent = agentFor(tasks, stream(dieSeed))
  const theme = tasks.flatMap(({ id, theme }) => (theme ? id : [])).join(" ")
  // Not `timed`, which would keep this process from answering the agent.
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [executable, "evaluate", "idea", "--theme", theme, "--parallel", "1", "--json"],
    { cwd: root, env },
  )
  const score = JSON.parse(stdout)
  real.push(score)
  paired.push(simulated(tasks, JSON.parse(readFileSync(score.file, "utf8").split("\n", 1)[0]).design.seed, dieSeed))
  for (let seed = 1; seed <= SIMULATIONS; seed++) many.push(simulated(tasks, seed, dieSeed + seed))
  // The next world must not be steered by this one's rows.
  rmSync(score.file)
}
dice.close()

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length
const describe = (results) => ({
  ...Object.fromEntries(
    ["KEEP", "KILL", "INCONCLUSIVE", "RERUN"].map((name) => [
      name,
      `${Math.round(100 * mean(results.map(({ verdict }) => verdict === name)))}%`,
    ]),
  ),
  rollouts: rounded(mean(results.map(({ rollouts }) => rollouts))),
})
console.table(Object.fromEntries(Object.entries(runs).map(([name, results]) => [name, describe(results)])))
const alike = real.filter(
  ({ verdict, rollouts }, index) => verdict === paired[index].verdict && rollouts === paired[index].rollouts,
)
console.log(
  `With the same seeds, ${alike.length} of ${WORLDS} worlds had the same verdict after the same number of rollouts.`,
)
if (alike.length < WORLDS) process.exitCode = 1
