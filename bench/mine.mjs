// Scans generated histories for mining candidates, beside the bare `git log` that any scan needs.
import { execFileSync, spawnSync } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"

const cortex = resolve(import.meta.dirname, "../dist/cli/cortex.js")
const scratch = mkdtempSync(join(tmpdir(), "cortex-bench-"))
const env = { PATH: process.env.PATH, HOME: scratch }

/** 2,000 modules with tests. A third of the commits change a module and its test, and every tenth is merged. */
const history = (commits) => {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`
  const file = (path, text) => `M 100644 inline ${path}\n${data(text)}`
  const source = (n, text) => file(`src/area${n % 40}/module${n}.js`, text)
  const test = (n, text) => file(`test/area${n % 40}/module${n}.test.js`, text)
  const commit = (mark, parents, changes) =>
    `commit refs/heads/main\nmark :${mark}\ncommitter bench <bench@example.com> ${1.6e9 + mark * 60} +0000\n` +
    data(`Change ${mark}\n\nA few words on why.`) +
    parents.map((parent, index) => `${index ? "merge" : "from"} :${parent}\n`).join("") +
    changes
  const changesOf = (mark) => {
    const n = (mark * 7919) % 2000
    return source(n, `// ${mark}`) + (mark % 3 === 0 ? test(n, `// ${mark}`) : "")
  }
  const stream = [commit(1, [], Array.from({ length: 2000 }, (_, n) => source(n, "") + test(n, "")).join(""))]
  for (let mark = 2; mark <= commits; mark++) {
    const merges = mark % 10 === 0
    stream.push(commit(mark, merges ? [mark - 2, mark - 1] : [mark - 1], changesOf(merges ? mark - 1 : mark)))
  }
  return stream.join("")
}

const fastest = (cwd, program, args) => {
  const runs = Array.from({ length: 3 }, () => {
    const start = performance.now()
    const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, maxBuffer: 2 ** 29, encoding: "utf8" })
    if (status !== 0) throw new Error(stdout + stderr)
    return { seconds: (performance.now() - start) / 1000, stdout }
  })
  return runs.toSorted((left, right) => left.seconds - right.seconds)[0]
}

try {
  console.table(
    [1000, 10_000, 30_000].map((commits) => {
      const root = join(scratch, String(commits))
      execFileSync("git", ["init", "-q", "-b", "main", root], { env })
      execFileSync("git", ["fast-import", "--quiet"], { cwd: root, env, input: history(commits) })
      const log = fastest(root, "git", ["log", "--name-only", "--no-renames", "--diff-merges=first-parent"])
      const scan = fastest(root, process.execPath, [cortex, "mine", "--dry-run", "--json"])
      return {
        commits,
        candidates: JSON.parse(scan.stdout).candidates.length,
        "mine --dry-run (s)": Number(scan.seconds.toFixed(2)),
        "git log (s)": Number(log.seconds.toFixed(2)),
        ratio: Number((scan.seconds / log.seconds).toFixed(1)),
      }
    }),
  )
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
