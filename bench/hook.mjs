// The Stop hook without a judge, beside a bare Node start, in a small and a large repository.
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { bareNode, commitAll, median, packageRoot, repeat, rounded, scratch, timed, write } from "./support.mjs"

const hook = [process.execPath, join(packageRoot, "assets/plugin/hooks/stop.mjs")]
const ROUNDS = 15

const measure = (files) => {
  const root = join(scratch, String(files))
  write(root, Object.fromEntries(repeat(files, (file) => [`d${Math.floor(file / 100)}/f${file}`, "text"])))
  commitAll(root)
  mkdirSync(join(root, ".evolve"))
  write(root, { "d0/f0": "changed" })
  const rounds = repeat(ROUNDS, (round) => {
    const input = JSON.stringify({ cwd: root, session_id: `s${round}` })
    return [timed(root, bareNode), timed(root, hook, { input }), timed(root, hook, { input })]
  })
  const [node, first, later] = repeat(3, (column) =>
    Math.round(1000 * median(rounds.map((round) => round[column])).seconds),
  )
  return {
    files,
    "node -e 0 (ms)": node,
    "hook (ms)": first,
    "once reminded (ms)": later,
    "hook / node": rounded(first / node, 2),
  }
}

console.table([100, 50_000].map(measure))
