// What a rollout costs beyond its agent: `cortex sweep` beside the steps of a clone-and-reset loop, on the same tasks,
// with one worker and an agent that does nothing. The "dependencies" case installs from the npm registry.
// usage: node bench/overhead.mjs [files] [dependencies] [memory]
import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { homedir, tmpdir } from "node:os"
import { dirname, join, resolve } from "node:path"

const cortex = resolve(import.meta.dirname, "../dist/cli/cortex.js")
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "cortex-bench-")))
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }))

const registrySettings = /^(npm_config_(registry|cafile)|NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => registrySettings.test(name))),
  PATH: [dirname(process.execPath), "/usr/local/bin", "/usr/bin", "/bin"].join(":"),
  HOME: join(scratch, "home"),
  npm_config_userconfig: join(homedir(), ".npmrc"),
}
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" })

const write = (folder, files) => {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), text)
  }
}
write(env.HOME, { ".gitconfig": "[user]\nname = bench\nemail = bench@example.com\n[gc]\nauto = 0\n" })

const seconds = (work) => {
  const started = performance.now()
  work()
  return (performance.now() - started) / 1000
}

/** Each task starts from a commit of its own. */
const repository = (name, files, tasks, check, beforeCommit = () => {}) => {
  const root = join(scratch, name)
  write(root, { ...files, ".gitignore": "node_modules\n.evolve\n", ".claude/rules/style.md": "Keep it short.\n" })
  run(root, "git", "init", "-q")
  beforeCommit(root)
  const ids = Array.from({ length: tasks }, (_, index) => String(index + 1).padStart(2, "0"))
  const commits = ids.map((id) => {
    write(root, { "CHANGELOG.md": `Release ${id}\n` })
    run(root, "git", "add", "-A")
    run(root, "git", "commit", "-qm", id)
    const commit = run(root, "git", "rev-parse", "HEAD").trim()
    write(join(root, ".evolve/tasks", id), {
      "task.yaml": `base_sha: ${commit}\n`,
      "prompt.txt": "Fix it.\n",
      "check.sh": check,
    })
    return { id, commit }
  })
  run(root, "git", "gc", "-q")
  write(root, {
    ".evolve/candidate/idle/RULE.md": "Do nothing.\n",
    ".evolve/config.yaml": JSON.stringify({
      agent: { name: "command", command: ["true"] },
      environment: { sandbox_root: join(scratch, `${name}-sandboxes`) },
      measurement: { max_runs_per_cycle: 1000 },
    }),
  })
  return { root, commits }
}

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

const resetLoop = ({ root, commits }, k, install) =>
  seconds(() =>
    run(
      root,
      "bash",
      "-c",
      RESET_LOOP,
      "bash",
      root,
      `${root}-clone`,
      String(2 * k),
      install,
      ...commits.map(({ id, commit }) => `${id}:${commit}`),
    ),
  )

let sweeps = 0
const sweep = ({ root, commits }, k, ...nodeFlags) => {
  // A new candidate each time, as in real use: nothing about its arm is cached.
  write(root, { ".evolve/candidate/idle/RULE.md": `Do nothing, version ${++sweeps}.\n` })
  const args = ["sweep", "--candidate", "idle", "-k", String(k), "--parallel", "1", "--json"]
  let output = ""
  const time = seconds(() => (output = run(root, process.execPath, ...nodeFlags, cortex, ...args)))
  const { rollouts, invalid } = JSON.parse(output)
  if (rollouts !== 2 * k * commits.length || invalid !== 0) throw new Error(`The sweep went wrong: ${output}`)
  return time
}

const table = []
const compare = (name, project, k, install, targets) => {
  const rollouts = 2 * k * project.commits.length
  const baseline = resetLoop(project, k, install)
  for (const [cache, target] of Object.entries(targets)) {
    const time = sweep(project, k)
    table.push({
      case: `${name}, ${rollouts} rollouts, ${cache}`,
      "reset loop (ms each)": Math.round((1000 * baseline) / rollouts),
      "cortex (ms each)": Math.round((1000 * time) / rollouts),
      "times faster": Number((baseline / time).toFixed(1)),
      target,
    })
  }
}

const modules = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `src/part${index % 100}/module${index}.js`,
      Array.from({ length: 40 }, (_, line) => `export const value${line} = ${index * line}\n`).join(""),
    ]),
  )
const grep = "grep -q fixed src/part0/module0.js\n"

const cases = {
  files: () => compare("3,000 files", repository("files", modules(3000), 10, grep), 3, "true", { cold: 1, cached: 3 }),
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
    const lock = (root) => run(root, "npm", "install", "--no-audit")
    const project = repository("dependencies", files, 1, "node_modules/.bin/vitest run add.test.ts\n", lock)
    compare("npm and vitest", project, 3, "npm ci --prefer-offline --no-audit", { cold: 1, cached: 5 })
  },
  memory: () => {
    const peak = join(scratch, "peak")
    write(scratch, {
      "peak.cjs": `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)))`,
    })
    sweep(repository("memory", modules(300), 10, grep), 50, "--require", join(scratch, "peak.cjs"))
    console.log(
      `Peak memory of the runner over 1,000 rollouts: ${Math.round(readFileSync(peak, "utf8") / 1024)} MB (target: under 150)`,
    )
  },
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(cases)) cases[name]()
if (table.length > 0) console.table(table)
