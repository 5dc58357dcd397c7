// Digests a fixture that sits at both limits, 1 GiB and 100,000 entries, beside `sha256sum` over the same files.
import { execFileSync, spawnSync } from "node:child_process"
import { randomBytes } from "node:crypto"
import { mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"

const [FOLDERS, FILES, BYTES, ROUNDS] = [1000, 99_000, 2 ** 30, 3]
const cortex = join(import.meta.dirname, "../dist/cli/cortex.js")
const reportMemory = 'data:text/javascript,process.on("exit",()=>console.error("\\n"+process.resourceUsage().maxRSS))'
const fixture = mkdtempSync(join(tmpdir(), "cortex-bench-"))

const timed = (program, args) => {
  const started = performance.now()
  const script = '"$@" >/dev/null; status=$?; times; exit $status'
  const { status, stdout, stderr } = spawnSync("sh", ["-c", script, "sh", program, ...args], { cwd: fixture })
  const times = [...stdout.toString().matchAll(/(\d+)m([\d.]+)s/g)]
  const cpu = times.reduce((sum, [, minutes, seconds]) => sum + 60 * minutes + Number(seconds), 0)
  return { seconds: (performance.now() - started) / 1000, cpu, status, stderr: stderr.toString().trim() }
}
const digest = (expectedStatus) => {
  const { seconds, cpu, status, stderr } = timed(process.execPath, [
    "--import",
    reportMemory,
    cortex,
    "trajectory",
    "digest",
    ".",
  ])
  if (status !== expectedStatus || (status !== 0 && !stderr.includes("over the limit"))) throw new Error(stderr)
  return { seconds, cpu, megabytes: (Number(stderr.split("\n").at(-1)) * 1024) / 1e6 }
}
const sha256sum = () => {
  const run = timed("find", [".", "-type", "f", "-exec", "sha256sum", "{}", "+"])
  if (run.status !== 0) throw new Error(run.stderr)
  return run
}
const median = (runs) => runs.toSorted((left, right) => left.seconds - right.seconds)[(runs.length - 1) / 2]

try {
  // One large file at the limit for a file; the rest share what remains.
  const noise = randomBytes(2 ** 28)
  const small = Math.floor((BYTES - noise.length) / (FILES - 1))
  for (let folder = 0; folder < FOLDERS; folder++) mkdirSync(join(fixture, `folder-${folder}`))
  for (let file = 1; file < FILES; file++) {
    const size = file === 1 ? BYTES - noise.length - small * (FILES - 2) : small
    writeFileSync(join(fixture, `folder-${file % FOLDERS}`, `file-${file}.bin`), noise.subarray(file, file + size))
  }
  writeFileSync(join(fixture, "large.bin"), noise)
  execFileSync("sync", ["-f", fixture])

  const rounds = Array.from({ length: ROUNDS }, () => [sha256sum(), digest(0)])
  const rows = {
    sha256sum: median(rounds.map(([theirs]) => theirs)),
    "cortex trajectory digest": median(rounds.map(([, ours]) => ours)),
  }
  // Both faults come last in the walk, which is the slowest place for them.
  writeFileSync(join(fixture, "zz"), "")
  rows["refusing one entry too many"] = digest(1)
  rmSync(join(fixture, "folder-0"), { recursive: true })
  truncateSync(join(fixture, "zz"), small * (FILES / FOLDERS))
  rows["refusing a few bytes too many"] = digest(1)

  console.table(
    Object.entries(rows).map(([what, { seconds, cpu, megabytes }]) => ({
      what,
      seconds: Number(seconds.toFixed(2)),
      "x sha256sum": Number((seconds / rows.sha256sum.seconds).toFixed(2)),
      "x its CPU time": Number((cpu / rows.sha256sum.cpu).toFixed(2)),
      "peak MB": megabytes === undefined ? null : Math.round(megabytes),
    })),
  )
} finally {
  rmSync(fixture, { recursive: true, force: true })
}
