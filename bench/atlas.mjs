// How the cost of `cortex emulator validate` grows with an atlas. Run `npm run build` first.
import { createHash } from "node:crypto"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { executable, packageRoot, scratch, timedWithPeak, write } from "./support.mjs"

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 1000, 3000, 10_000]
const digest = (text) => `sha256:${createHash("sha256").update(text).digest("hex")}`
const example = (ref) => readFileSync(join(packageRoot, "examples/atlas", ref), "utf8")

const prose = (seed, words) =>
  createHash("shake256", { outputLength: 3 * words })
    .update(`${seed}`)
    .digest("hex")
    .replace(/.{6}/g, "w$& ")

/** Copies of the example's charts, each with its own input and evaluator notes. One in ten has a world, one in three is holdout. */
const writeAtlas = (folder, size) => {
  const put = (ref, text) => (write(folder, { [ref]: text }), digest(text))
  const [episode, decision, world] = ["charts/release.yaml", "charts/drop-table.yaml", "worlds/release/world.yaml"].map(
    example,
  )
  const entries = Array.from({ length: size }, (_, index) => {
    const [id, hasWorld, partition] = [`c${index}`, index % 10 === 0, index % 3 === 0 ? "holdout" : "development"]
    const notes = put(`evaluators/${id}.md`, prose(2 * index, 40))
    const chart = (hasWorld ? episode : decision)
      .replace(/(chart_id|group_id): .*/g, `$1: ${id}`)
      .replace(/partition: .*/, `partition: ${partition}`)
      .replace(/input_ref: .*/, `input_ref: actors/${id}.md`)
      .replace(/input_fingerprint: .*/, `input_fingerprint: ${put(`actors/${id}.md`, prose(2 * index + 1, 200))}`)
      .replace(/recipe_ref: .*/, `recipe_ref: worlds/${id}.yaml`)
      .replace(/recipe_fingerprint: .*/, () => `recipe_fingerprint: ${put(`worlds/${id}.yaml`, world)}`)
      .replace(
        "  evaluator:\n",
        `  evaluator:\n    evaluator_ref: evaluators/${id}.md\n    evaluator_fingerprint: ${notes}\n`,
      )
    const fields = {
      chart_id: id,
      chart_ref: `charts/${id}.yaml`,
      chart_fingerprint: put(`charts/${id}.yaml`, chart),
      kind: hasWorld ? "executable_episode" : "normative_decision",
      split_group: id,
      partition,
    }
    return `      - ${Object.entries(fields)
      .map((field) => field.join(": "))
      .join("\n        ")}\n`
  })
  put(
    "emulator-spec.yaml",
    `emulator_contract:\n  packet_version: EC-v1\n  contract_id: EC-bench\n  origin: designed\n  atlas:\n    charts:\n${entries.join("")}`,
  )
}

const measure = (size) => {
  const folder = join(scratch, String(size))
  writeAtlas(folder, size)
  const run = timedWithPeak(scratch, [executable, "emulator", "validate", folder])
  if (!run.stdout.includes(`valid: ${size} charts`)) throw new Error(run.stdout)
  return { size, ...run }
}

const results = sizes.map(measure)
const reference = results.find(({ size }) => size === 1000) ?? results[0]
console.table(
  results.map(({ size, seconds, cpu, megabytes }) => ({
    charts: size,
    "wall s": seconds.toFixed(2),
    "CPU s": cpu.toFixed(2),
    "peak MB": megabytes,
    [`CPU per chart, against ${reference.size}`]: (cpu / size / (reference.cpu / reference.size)).toFixed(2),
  })),
)
