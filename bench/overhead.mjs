// What a rollout costs beyond its agent: `cortex sweep` beside the steps of a clone-and-reset loop, on the same tasks,
// with one worker and an agent that does nothing. The "dependencies" case installs from the npm registry.
// usage: node bench/overhead.mjs [files] [dependencies] [memory]
import { homedir } from "node:os"
import { join } from "node:path"
import { env, GREP_CHECK, idleProject, idleSweep, modules, rounded, timed, timedWithPeak } from "./support.mjs"

const registrySettings = /^(npm_config_(registry|cafile)|NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i
Object.assign(env, Object.fromEntries(Object.entries(process.env).filter(([name]) => registrySettings.test(name))), {
  npm_config_userconfig: join(homedir(), ".npmrc"),
})

/** One clone. Before every rollout: reset, harness, install, and a check that must fail. After it, the check again. */
const RESET_LOOP = `set -e
source=$1 clone=$2 runs=$3 install=$4; shift 4
git clone -q --no-hardlinks "$source" "$clone" && cd "$clone" && git remote remove origin
verify() { find . -name __pycache__ -prune -exec rm -rf {} + ; bash "$source/.evolve/tasks/$1/check.sh" >/dev/null 2>&1; }
for task; do for _ in $(seq "$runs"); do
  git checkout -qf "\${task#*:}"; git clean -qfdx
  rm -rf .claude; cp -r "$source/.claude" .
  bash -c "$install" >/dev/null 2>&1
  if verify "\${task%:*}"; then exit 1; fi
  /usr/bin/env true
  verify "\${task%:*}" || :
done; done`

const resetLoop = ({ root, commits }, k, install) => {
  const tasks = commits.map(({ id, commit }) => `${id}:${commit}`)
  return timed(root, ["bash", "-c", RESET_LOOP, "bash", root, `${root}-clone`, String(2 * k), install, ...tasks])
}

const table = []
const compare = (name, project, k, install, targets) => {
  const rollouts = 2 * k * project.commits.length
  const baseline = resetLoop(project, k, install)
  for (const [cache, target] of Object.entries(targets)) {
    const ours = idleSweep(project, k)
    table.push({
      case: `${name}, ${rollouts} rollouts, ${cache}`,
      "reset loop (ms each)": Math.round((1000 * baseline.seconds) / rollouts),
      "cortex (ms each)": Math.round((1000 * ours.seconds) / rollouts),
      "times faster": rounded(baseline.seconds / ours.seconds),
      target,
    })
  }
}

const cases = {
  files: () =>
    compare("3,000 files", idleProject("files", modules(3000), 10, GREP_CHECK), 3, "true", { cold: 1, cached: 3 }),
  dependencies: () => {
    const devDependencies = {
      eslint: "9.39.1",
      prettier: "3.6.2",
      typescript: "5.9.3",
      unbuild: "3.6.1",
      vite: "6.4.1",
      vitest: "3.2.4",
    }
    const files = {
      "package.json": JSON.stringify({ name: "library", type: "module", devDependencies }),
      "add.ts": "export const add = (a: number, b: number) => a - b\n",
      "add.test.ts":
        'import { expect, test } from "vitest"\nimport { add } from "./add"\ntest("adds", () => expect(add(2, 3)).toBe(5))\n',
    }
    const lock = (root) => timed(root, ["npm", "install", "--no-audit"])
    const project = idleProject("dependencies", files, 1, "node_modules/.bin/vitest run add.test.ts\n", lock)
    compare("npm and vitest", project, 3, "npm ci --prefer-offline --no-audit", { cold: 1, cached: 5 })
  },
  memory: () => {
    const { megabytes } = idleSweep(idleProject("memory", modules(300), 10, GREP_CHECK), 50, timedWithPeak)
    console.log(`Peak memory of the runner over 1,000 rollouts: ${megabytes} MB (target: under 150)`)
  },
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(cases)) cases[name]()
if (table.length > 0) console.table(table)
