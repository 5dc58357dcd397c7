// Builds and opens the report of 2,000 simulated rollouts, each with 30 steps, a diff and check output.
import { execFileSync } from "node:child_process"
import { statSync } from "node:fs"
import { join } from "node:path"
import { chromium } from "playwright-core"
import { cortex, repeat, rounded, scratch, timed, write } from "./support.mjs"

const prose = (lines) => "const total = items.reduce((sum, item) => sum + item.price, 0)\n".repeat(lines)
const step = { _tag: "Tool", name: "Bash", input: { command: "npm test" }, output: prose(12), failed: false }
const evidence = {
  "steps.json": JSON.stringify(Array(30).fill(step)),
  "changes.diff": prose(60).replace(/^/gm, "+"),
  "check.txt": prose(40),
}

const simulate = (size) => {
  const tasks = repeat(size / 20, (at) => String(at + 1))
  const rows = repeat(size, (seq) => {
    write(join(scratch, `${size}/${seq}.1`), evidence)
    const place = {
      v: seq % 2 ? "cand" : "base",
      t: tasks[Math.floor(seq / 20)],
      r: Math.floor((seq % 20) / 2) + 1,
      seq,
      attempt: 1,
    }
    return { ...place, valid: 1, pass: Number(seq % 7 > 2), cost_usd: 0.2, skills: ["rule"], visible: ["rule"] }
  })
  const start = {
    event: "start",
    kind: "sweep",
    phase: "confirm",
    title: "rule",
    candidate: "rule",
    arms: ["base", "cand"],
    k: 10,
    planned: tasks,
  }
  write(scratch, {
    [`${size}.jsonl`]: [start, ...rows, { event: "done" }].map((record) => JSON.stringify(record)).join("\n"),
  })
}

const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
})
try {
  const results = []
  for (const rollouts of [200, 2000]) {
    simulate(rollouts)
    const [log, html] = ["jsonl", "html"].map((ending) => join(scratch, `${rollouts}.${ending}`))
    const build = timed(scratch, cortex("report", log))
    const page = await browser.newPage()
    const started = performance.now()
    await page.goto(`file://${html}`)
    await page.waitForSelector("#right .steps")
    results.push({
      rollouts,
      "build s": rounded(build.seconds, 2),
      "open s": rounded((performance.now() - started) / 1000, 2),
      MB: rounded(statSync(html).size / 1e6),
    })
  }
  console.table(results)
} finally {
  await browser.close()
}
