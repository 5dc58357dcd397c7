// A small scenario with a scriptable launcher, run in this process on the real machine.
import { createHash } from "node:crypto"
import { chmodSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { stringify } from "yaml"
import { MachineLive } from "../../src/layers/MachineLive.js"
import { RolloutsLive } from "../../src/layers/RolloutsLive.js"
import { Host } from "../../src/services/ports/Host.js"
import { digestFixture } from "../../src/services/trajectory/fixture.js"
import { runTrajectory } from "../../src/services/trajectory/runTrajectory.js"
import { ProcessLive } from "../../src/layers/ProcessLive.js"
import { sandbox, writeFiles } from "../support/sandbox.js"
import { manifestWith } from "./samples.js"

export const onMachine = (program) => Effect.runPromise(Effect.provide(program, MachineLive))

const launcherSource = (arms) => `
import * as fs from "node:fs"
import { execSync } from "node:child_process"
import { createHash } from "node:crypto"
const digest = (bytes) => "sha256:" + createHash("sha256").update(bytes).digest("hex")
const sh = (command) => execSync(command, { encoding: "utf8" })
const line = fs.readFileSync(0).subarray(0, -1)
const request = JSON.parse(line)
const tool = (name, path = "/bin/sh") => ({ name, version: "1", executablePath: path, binaryDigest: digest(fs.readFileSync(path)) })
const fix = () => fs.writeFileSync("src/value", "fixed\\n")
const receipt = () => ({
  verifierId: "check", claimIds: ["works"], status: "passed",
  revision: sh("git rev-parse HEAD").trim(),
  dirtyDigest: digest(sh("git diff --binary HEAD") + sh("git ls-files -z --others --exclude-standard").split("\\0").filter(Boolean)
    .map((path) => "\\0" + path + "\\0" + fs.readFileSync(path)).join("")),
})
const result = {
  schemaVersion: 1, requestDigest: digest(line), status: "completed", reportedCompletion: "verified",
  effectiveModel: request.model, toolchain: [tool("sh")], toolCalls: 1, estimatedCostMicros: 5, humanInterventions: 0,
}
${Object.entries(arms)
  .map(([name, code]) => `if (request.arm === "${name}") { ${code} }`)
  .join("\n")}
console.log(JSON.stringify(result))
`

export const sha256 = (content) => `sha256:${createHash("sha256").update(content).digest("hex")}`

/** `arms` maps each arm's name to the JavaScript that its launcher runs. The oracle wants `src/value` fixed. */
export const scenario = async (arms, { files = {}, manifest = {}, env = {} } = {}) => {
  const box = sandbox({ name: "my scénario", env: { CORTEX_APPROVE_TRAJECTORY: "1", ...env } })
  const fixture = join(box.root, "fixture")
  writeFiles(fixture, { "src/value": "broken\n", "check.sh": "grep -q fixed src/value\n", ...files })
  const { digest } = await onMachine(digestFixture(fixture))
  const script = join(box.folder, "launcher.mjs")
  const options = {
    manifest: join(box.root, "scenario.yaml"),
    launcher: join(box.folder, "launcher.yaml"),
    stateRoot: join(box.folder, "state"),
    runId: "one",
  }
  const rewrite = (more = {}) =>
    box.write({
      "scenario.yaml": stringify(
        manifestWith({ schema_version: 2, arms: Object.keys(arms), repository: { digest }, ...manifest, ...more }),
      ),
    })
  rewrite()
  writeFiles(box.folder, {
    "launcher.mjs": launcherSource(arms),
    "launcher.yaml": stringify({ schema_version: 1, argv: [process.execPath, script] }),
  })

  const program = (more) =>
    Effect.gen(function* () {
      const host = Layer.succeed(Host, { ...(yield* Host), env: box.env, home: box.home, cwd: box.root })
      const layers = Layer.provideMerge(RolloutsLive, Layer.provideMerge(Layer.fresh(ProcessLive), host))
      return yield* Effect.provide(runTrajectory({ ...options, ...more }), layers)
    })
  const runFolder = join(options.stateRoot, "sample", "one")
  return {
    ...box,
    fixture,
    script,
    options,
    runFolder,
    rewrite,
    flags: [
      "--manifest",
      options.manifest,
      "--launcher",
      options.launcher,
      "--state-root",
      options.stateRoot,
      "--run-id",
      "one",
    ],
    kept: (path) => readFileSync(join(runFolder, path), "utf8"),
    chmod: (path, mode) => chmodSync(join(fixture, path), mode),
    run: async (more = {}) => {
      const { report, unmet } = await onMachine(program(more))
      return { ...report, unmet, by: Object.fromEntries(report.arms.map((arm) => [arm.arm, arm])) }
    },
    refusal: (more = {}) => onMachine(Effect.flip(program(more))),
  }
}
