// What the benchmarks share: a scratch folder, an emptied environment, and one way to time a command.
import { execFileSync, spawnSync } from "node:child_process"
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join, resolve } from "node:path"

export const packageRoot = resolve(import.meta.dirname, "..")
export const executable = join(packageRoot, "dist/cli/cortex.js")

/** Removed at exit, unless KEEP_SCRATCH is set, as for profiling. */
export const scratch = realpathSync(mkdtempSync(join(tmpdir(), "cortex-bench-")))
process.on("exit", () =>
  process.env.KEEP_SCRATCH ? console.log(`Kept ${scratch}`) : rmSync(scratch, { recursive: true, force: true }),
)

export const env = {
  PATH: [dirname(process.execPath), process.env.PATH].join(":"),
  HOME: join(scratch, "home"),
  GIT_CONFIG_NOSYSTEM: "1",
}

export const write = (folder, files) => {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), content)
  }
}
write(env.HOME, {
  ".gitconfig": "[user]\nname = bench\nemail = bench@example.com\n[gc]\nauto = 0\n[init]\ndefaultBranch = main\n",
})

export const git = (cwd, ...args) => execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim()

/** Commits everything in a folder, which becomes a repository if it is none. Gives the commit's id. */
export const commitAll = (root) => {
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    ["commit", "-qm", "Change"],
  ])
    git(root, ...args)
  return git(root, "rev-parse", "HEAD")
}

/** Runs a command that must end with one of `statuses`. Gives its output, and wall and CPU seconds with its children's. */
export const timed = (cwd, argv, { input, statuses = [0] } = {}) => {
  const started = performance.now()
  const { status, output } = spawnSync("bash", ["-c", '"$@" 3>&-; s=$?; times >&3; exit $s', "bash", ...argv], {
    cwd,
    env,
    input,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: 2 ** 29,
  })
  const seconds = (performance.now() - started) / 1000
  const [, stdout, stderr, times] = output
  if (!statuses.includes(status))
    throw new Error(`${argv.join(" ")} ended with ${status}:\n${stdout.slice(-2000)}${stderr}`)
  const cpu = [...times.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
    (sum, [, minutes, rest]) => sum + 60 * minutes + Number(rest),
    0,
  )
  return { seconds, cpu, stdout, stderr }
}

const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error("\\n"+process.resourceUsage().maxRSS))'

/** `timed` for Node's arguments, with the peak memory of that process alone. */
export const timedWithPeak = (cwd, args, options) => {
  const run = timed(cwd, [process.execPath, "--import", REPORT_PEAK, ...args], options)
  return { ...run, megabytes: Math.round((Number(run.stderr.trim().split("\n").at(-1)) * 1024) / 1e6) }
}

export const cortex = (...args) => [process.execPath, executable, ...args]
export const bareNode = [process.execPath, "-e", "0"]

export const repeat = (length, make) => Array.from({ length }, (_, index) => make(index))
export const median = (runs) => runs.toSorted((left, right) => left.seconds - right.seconds)[(runs.length - 1) >> 1]
export const rounded = (value, digits = 1) => Number(value.toFixed(digits))

/** Source files of 40 lines, 30 to a folder. */
export const modules = (count) =>
  Object.fromEntries(
    repeat(count, (index) => [
      `src/part${index % Math.ceil(count / 30)}/module${index}.js`,
      repeat(40, (line) => `export const value${line} = ${index * line}\n`).join(""),
    ]),
  )

/** Fails on `modules` as they are made. */
export const GREP_CHECK = "grep -q fixed src/part0/module0.js\n"

/** A repository whose agent does nothing. Each task starts from a commit of its own. */
export const idleProject = (name, files, tasks, check, beforeCommit = () => {}) => {
  const root = join(scratch, name)
  write(root, { ...files, ".gitignore": "node_modules\n.evolve\n", ".claude/rules/style.md": "Keep it short.\n" })
  beforeCommit(root)
  const commits = repeat(tasks, (index) => {
    const id = String(index + 1).padStart(2, "0")
    write(root, { "CHANGELOG.md": `Release ${id}\n` })
    const commit = commitAll(root)
    write(join(root, ".evolve/tasks", id), {
      "task.yaml": `base_sha: ${commit}\n`,
      "prompt.txt": "Fix it.\n",
      "check.sh": check,
    })
    return { id, commit }
  })
  git(root, "gc", "-q")
  write(root, {
    ".evolve/config.yaml": JSON.stringify({
      agent: { name: "command", command: ["true"] },
      environment: { sandbox_root: join(scratch, `${name}-sandboxes`) },
      measurement: { max_runs_per_cycle: 1000 },
    }),
  })
  return { root, commits }
}

let sweeps = 0

/** Sweeps a new candidate with one worker, so that nothing about its arm is cached. `launch` times Node's arguments. */
export const idleSweep = ({ root, commits }, k, launch = (cwd, args) => timed(cwd, [process.execPath, ...args])) => {
  write(root, { ".evolve/candidate/idle/RULE.md": `Do nothing, version ${++sweeps}.\n` })
  const run = launch(root, [executable, "sweep", "--candidate", "idle", "-k", String(k), "--parallel", "1", "--json"])
  const { rollouts, invalid } = JSON.parse(run.stdout)
  if (rollouts !== 2 * k * commits.length || invalid !== 0) throw new Error(`The sweep went wrong: ${run.stdout}`)
  return run
}
