// Digests a fixture that sits at both limits, 1 GiB and 100,000 entries, beside `sha256sum` over the same files.
import { randomBytes } from "node:crypto"
import { mkdirSync, rmSync, truncateSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { executable, median, repeat, rounded, scratch, timed, timedWithPeak } from "./support.mjs"

const [FOLDERS, FILES, BYTES, ROUNDS] = [1000, 99_000, 2 ** 30, 3]
const fixture = join(scratch, "fixture")

const digest = (status) => {
  const run = timedWithPeak(fixture, [executable, "trajectory", "digest", "."], { statuses: [status] })
  if (status !== 0 && !run.stderr.includes("over the limit")) throw new Error(run.stderr)
  return run
}
const sha256sum = () => timed(fixture, ["sh", "-c", "find . -type f -exec sha256sum {} + >/dev/null"])

// One large file at the limit for a file; the rest share what remains.
const noise = randomBytes(2 ** 28)
const small = Math.floor((BYTES - noise.length) / (FILES - 1))
for (let folder = 0; folder < FOLDERS; folder++) mkdirSync(join(fixture, `folder-${folder}`), { recursive: true })
for (let file = 1; file < FILES; file++) {
  const size = file === 1 ? BYTES - noise.length - small * (FILES - 2) : small
  writeFileSync(join(fixture, `folder-${file % FOLDERS}`, `file-${file}.bin`), noise.subarray(file, file + size))
}
writeFileSync(join(fixture, "large.bin"), noise)
timed(fixture, ["sync", "-f", "."])

const rounds = repeat(ROUNDS, () => [sha256sum(), digest(0)])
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
    seconds: rounded(seconds, 2),
    "x sha256sum": rounded(seconds / rows.sha256sum.seconds, 2),
    "x its CPU time": rounded(cpu / rows.sha256sum.cpu, 2),
    "peak MB": megabytes ?? null,
  })),
)
