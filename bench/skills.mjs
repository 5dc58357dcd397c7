// `cortex skills` on 1,000 items in a generated repository of 50,000 files, against starting the CLI alone.
import { join } from "node:path"
import { commitAll, cortex, git, median, repeat, rounded, scratch, timed, write } from "./support.mjs"

const root = join(scratch, "repo")
const put = (path, text) => write(root, { [path]: text })

const generate = () => {
  const extensions = ["ts", "test.ts", "py", "sql", "md"]
  for (let file = 0; file < 50_000; file += 1)
    put(`packages/p${file % 500}/src/m${file % 7}/file${file}.${extensions[Math.floor(file / 500) % 5]}`, "x\n")
  for (let item = 0; item < 1000; item += 1) {
    const area = `packages/p${item % 500}`
    const globs = [[`${area}/**`], [`${area}/src/**/*.{ts,py}`, "*.sql"], [`**/p${item % 500}/src/m3/*.md`]][item % 3]
    const paths = item % 10 === 0 ? "" : `paths: ${JSON.stringify(globs)}\n`
    const body = `Read \`${area}/src/m1\` first.\n${"Keep each change small, and run the tests before reporting.\n".repeat(60)}`
    const description = `description: ${`Use when changing part ${item} of the system. `.repeat(5)}\n`
    if (item % 2 === 1) put(`.claude/rules/rule-${item}.md`, `---\n${paths}---\n${body}`)
    else {
      put(`.claude/skills/skill-${item}/SKILL.md`, `---\nname: skill-${item}\n${description}${paths}---\n${body}`)
      put(`.claude/skills/skill-${item}/references/details.md`, body)
    }
  }
  commitAll(root)
}

const time = (...args) => median(repeat(3, () => timed(root, cortex(...args, "--json"))))

generate()
const startUp = time("harness", "sandbox-dir")
const row = ({ seconds, cpu, stdout }) => {
  const { items = [], findings = [] } = JSON.parse(stdout)
  return {
    ms: Math.round(1000 * seconds),
    "CPU ms": Math.round(1000 * cpu),
    "x start-up": rounded(seconds / startUp.seconds),
    items: items.length,
    repairs: findings.filter(({ message }) => message.includes("repair:")).length,
  }
}
const sound = time("skills")
for (let area = 0; area < 25; area += 1) git(root, "mv", `packages/p${area}`, `packages/moved${area}`)
git(root, "commit", "-qm", "Move 25 packages")
console.table({ "start-up alone": row(startUp), "no DEAD glob": row(sound), "25 folders renamed": row(time("skills")) })
