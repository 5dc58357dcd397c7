// Builds and opens the report of 2,000 simulated rollouts, each with 30 steps, a diff and check output.
import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { chromium } from "playwright-core"

const cortex = join(import.meta.dirname, "../dist/cli/cortex.js")
const folder = mkdtempSync(join(tmpdir(), "cortex-bench-"))
const prose = (lines) => "const total = items.reduce((sum, item) => sum + item.price, 0)\n".repeat(lines)
const step = { _tag: "Tool", name: "Bash", input: { command: "npm test" }, output: prose(12), failed: false }
const evidence = {
  "steps.json": JSON.stringify(Array(30).fill(step)),
  "changes.diff": prose(60).replace(/^/gm, "+"),
  "check.txt": prose(40),
}

const simulate = (size) => {
  const tasks = Array.from({ length: size / 20 }, (_, at) => String(at + 1))
  const rows = Array.from({ length: size }, (_, seq) => {
    mkdirSync(join(folder, `${size}/${seq}.1`), { recursive: true })
    for (const [name, text] of Object.entries(evidence)) writeFileSync(join(folder, `${size}/${seq}.1`, name), text)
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
  writeFileSync(
    join(folder, `${size}.jsonl`),
    [start, ...rows, { event: "done" }].map((record) => JSON.stringify(record)).join("\n"),
  )
}

const seconds = async (action) => {
  const started = performance.now()
  await action()
  return Number(((performance.now() - started) / 1000).toFixed(2))
}

const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
})
try {
  const results = []
  for (const rollouts of [200, 2000]) {
    simulate(rollouts)
    const [log, html] = ["jsonl", "html"].map((ending) => join(folder, `${rollouts}.${ending}`))
    const build = await seconds(() =>
      execFileSync(process.execPath, [cortex, "report", log], { env: { PATH: process.env.PATH, HOME: folder } }),
    )
    const page = await browser.newPage()
    const open = await seconds(async () => {
      await page.goto(`file://${html}`)
      await page.waitForSelector("#right .steps")
    })
    results.push({ rollouts, "build s": build, "open s": open, MB: Number((statSync(html).size / 1e6).toFixed(1)) })
  }
  console.table(results)
} finally {
  await browser.close()
  rmSync(folder, { recursive: true })
}
