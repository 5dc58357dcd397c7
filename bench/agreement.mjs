// Whether the simulation tells the truth about the product: `cortex evaluate`, with real git, workspaces and checks
// and a seeded random command agent, beside the simulated policy on the same worlds. Needs `npm run build`.
// usage: node bench/agreement.mjs [worlds]
import { execFile, execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { tmpdir } from "node:os"
import { dirname, join, resolve } from "node:path"
import { promisify } from "node:util"
import { additionPolicy } from "../dist/policies.js"
import { simulate } from "./verdicts/simulate.mjs"
import { agentFor, kinds, makeSuite, stream, suites } from "./verdicts/worlds.mjs"

const WORLDS = Number(process.argv[2] ?? 14)
const TASKS = 6
const SIMULATIONS = 200

const cortex = resolve(import.meta.dirname, "../dist/cli/cortex.js")
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "cortex-bench-")))
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }))
const [root, home] = [join(scratch, "repo"), join(scratch, "home")]
const options = { cwd: root, env: { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: home }, encoding: "utf8" }

const write = (files) => {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }
}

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

const ids = Array.from({ length: TASKS }, (_, index) => `0${index + 1}`)
write({ "answer.txt": "broken\n", "../home/.gitconfig": "[user]\nname = bench\nemail = bench@example.com\n" })
const base = execFileSync(
  "sh",
  ["-c", "git init -q && git add . && git commit -qm start && git rev-parse HEAD"],
  options,
)
for (const id of ids) {
  write({
    [`.evolve/tasks/${id}/task.yaml`]: `base_sha: ${base}`,
    [`.evolve/tasks/${id}/prompt.txt`]: id,
    [`.evolve/tasks/${id}/check.sh`]: "grep -q fixed answer.txt\n",
    [`.evolve/tasks/${id}/fix.patch`]: "--- a/answer.txt\n+++ b/answer.txt\n@@ -1 +1 @@\n-broken\n+fixed\n",
  })
}
write({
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
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [cortex, "evaluate", "idea", "--theme", theme, "--parallel", "1", "--json"],
    options,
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
  rollouts: Number(mean(results.map(({ rollouts }) => rollouts)).toFixed(1)),
})
console.table(Object.fromEntries(Object.entries(runs).map(([name, results]) => [name, describe(results)])))
const alike = real.filter(
  ({ verdict, rollouts }, index) => verdict === paired[index].verdict && rollouts === paired[index].rollouts,
)
console.log(
  `With the same seeds, ${alike.length} of ${WORLDS} worlds had the same verdict after the same number of rollouts.`,
)
if (alike.length < WORLDS) process.exitCode = 1
