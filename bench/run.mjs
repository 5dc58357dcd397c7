// Runs every benchmark in turn, or those named.
// usage: npm run bench -- [name...] [--peers folder]
import { spawnSync } from "node:child_process"
import { cpus, loadavg } from "node:os"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { parseArgs } from "node:util"

const benchmarks = [
  "verdicts",
  "agreement",
  "overhead",
  "peers",
  "commands",
  "skills",
  "hook",
  "mine",
  "usage",
  "digest",
  "atlas",
  "limits",
  "report",
  "queue",
]
const { values, positionals } = parseArgs({ allowPositionals: true, options: { peers: { type: "string" } } })
const fileOf = (name) => join(import.meta.dirname, `${name}.mjs`)

const unknown = positionals.find((name) => !existsSync(fileOf(name)))
if (unknown !== undefined) throw new Error(`No benchmark is named ${unknown}. Try: ${benchmarks.join(", ")}`)

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`)
for (const name of positionals.length > 0 ? positionals : benchmarks) {
  console.log(`\n== ${name}`)
  if (name === "peers" && values.peers === undefined) {
    console.log("Skipped: give --peers the folder where promptfoo and skillgrade are installed.")
    continue
  }
  const started = performance.now()
  const { status } = spawnSync(process.execPath, [fileOf(name), ...(name === "peers" ? [values.peers] : [])], {
    stdio: "inherit",
  })
  console.log(`${status === 0 ? "Took" : "FAILED after"} ${Math.round((performance.now() - started) / 1000)} s`)
  if (status !== 0) process.exitCode = 1
}
