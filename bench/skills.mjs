// `cortex skills` on 1,000 items in a generated repository of 50,000 files, against starting the CLI alone.
import { execFileSync, spawnSync } from "node:child_process"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"

const cortex = join(import.meta.dirname, "../dist/cli/cortex.js")
const folder = mkdtempSync(join(tmpdir(), "cortex-bench-"))
const root = join(folder, "repo")
const env = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: "1" }
const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: root, env, stdio: "ignore" })
const write = (path, text) => {
  mkdirSync(dirname(join(root, path)), { recursive: true })
  writeFileSync(join(root, path), text)
}

const generate = () => {
  const extensions = ["ts", "test.ts", "py", "sql", "md"]
  for (let file = 0; file < 50_000; file += 1)
    write(`packages/p${file % 500}/src/m${file % 7}/file${file}.${extensions[Math.floor(file / 500) % 5]}`, "x\n")
  for (let item = 0; item < 1000; item += 1) {
    const area = `packages/p${item % 500}`
    const globs = [[`${area}/**`], [`${area}/src/**/*.{ts,py}`, "*.sql"], [`**/p${item % 500}/src/m3/*.md`]][item % 3]
    const paths = item % 10 === 0 ? "" : `paths: ${JSON.stringify(globs)}\n`
    const body = `Read \`${area}/src/m1\` first.\n${"Keep each change small, and run the tests before reporting.\n".repeat(60)}`
    const description = `description: ${`Use when changing part ${item} of the system. `.repeat(5)}\n`
    if (item % 2 === 1) write(`.claude/rules/rule-${item}.md`, `---\n${paths}---\n${body}`)
    else {
      write(`.claude/skills/skill-${item}/SKILL.md`, `---\nname: skill-${item}\n${description}${paths}---\n${body}`)
      write(`.claude/skills/skill-${item}/references/details.md`, body)
    }
  }
  git("init", "-q")
  git("add", "-A")
  git("commit", "-qm", "Start")
}

/** The best of five runs, with the last one's output. */
const time = (...args) => {
  let [best, output] = [Infinity, ""]
  for (let run = 0; run < 5; run += 1) {
    const start = performance.now()
    const result = spawnSync(process.execPath, [cortex, ...args, "--json"], { cwd: root, env, maxBuffer: 2 ** 28 })
    best = Math.min(best, performance.now() - start)
    if (result.status !== 0) throw new Error(`cortex ${args.join(" ")} failed: ${result.stderr}`)
    output = result.stdout.toString()
  }
  return { ms: Math.round(best), value: JSON.parse(output) }
}

try {
  generate()
  const startUp = time("harness", "sandbox-dir")
  const row = ({ ms, value }) => ({
    ms,
    "x start-up": Number((ms / startUp.ms).toFixed(1)),
    items: value.items?.length ?? 0,
    repairs: value.findings?.filter(({ message }) => message.includes("repair:")).length ?? 0,
  })
  const sound = time("skills")
  for (let area = 0; area < 25; area += 1) git("mv", `packages/p${area}`, `packages/moved${area}`)
  git("commit", "-qm", "Move 25 packages")
  console.table({
    "start-up alone": row(startUp),
    "no DEAD glob": row(sound),
    "25 folders renamed": row(time("skills")),
  })
} finally {
  rmSync(folder, { recursive: true, force: true })
}
