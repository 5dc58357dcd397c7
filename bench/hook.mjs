// The Stop hook without a judge, beside a bare Node start, in a small and a large repository.
import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"

const hook = join(import.meta.dirname, "../assets/plugin/hooks/stop.mjs")
const ROUNDS = 15
const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1]

const measure = (files) => {
  const root = mkdtempSync(join(tmpdir(), "cortex-bench-"))
  const env = { PATH: process.env.PATH, HOME: root }
  const time = (program, args, input) => {
    const start = performance.now()
    execFileSync(program, args, { cwd: root, env, input })
    return performance.now() - start
  }
  try {
    for (let file = 0; file < files; file++) {
      if (file % 100 === 0) mkdirSync(join(root, `d${file / 100}`))
      writeFileSync(join(root, `d${Math.floor(file / 100)}`, `f${file}`), "text")
    }
    const commit = [
      "-c",
      "user.name=bench",
      "-c",
      "user.email=bench@example.com",
      "-c",
      "gc.auto=0",
      "commit",
      "-qm",
      "start",
    ]
    for (const args of [["init", "-q", "-b", "main"], ["add", "."], commit]) time("git", args)
    mkdirSync(join(root, ".evolve"))
    writeFileSync(join(root, "d0/f0"), "changed")
    const rounds = Array.from({ length: ROUNDS }, (_, round) => {
      const event = JSON.stringify({ cwd: root, session_id: `s${round}` })
      return [
        time(process.execPath, ["-e", "0"]),
        time(process.execPath, [hook], event),
        time(process.execPath, [hook], event),
      ]
    })
    const [node, first, later] = [0, 1, 2].map((column) => Math.round(median(rounds.map((round) => round[column]))))
    return {
      files,
      "node -e 0 (ms)": node,
      "hook (ms)": first,
      "once reminded (ms)": later,
      "hook / node": +(first / node).toFixed(2),
    }
  } finally {
    rmSync(root, { recursive: true, force: true })
  }
}

console.table([100, 50_000].map(measure))
