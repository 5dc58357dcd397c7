// Scans generated histories for mining candidates, beside the bare `git log` that any scan needs.
import { join } from "node:path"
import { cortex, git, median, repeat, rounded, scratch, timed } from "./support.mjs"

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

console.table(
  [1000, 10_000, 30_000].map((commits) => {
    const root = join(scratch, String(commits))
    git(scratch, "init", "-q", root)
    timed(root, ["git", "fast-import", "--quiet"], { input: history(commits) })
    const time = (argv) => median(repeat(3, () => timed(root, argv)))
    const log = time(["git", "log", "--name-only", "--no-renames", "--diff-merges=first-parent"])
    const scan = time(cortex("mine", "--dry-run", "--json"))
    return {
      commits,
      candidates: JSON.parse(scan.stdout).candidates.length,
      "mine --dry-run (s)": rounded(scan.seconds, 2),
      "git log (s)": rounded(log.seconds, 2),
      ratio: rounded(scan.seconds / log.seconds),
    }
  }),
)
