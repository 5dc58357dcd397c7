// A trajectory of two arms, through the built-in launcher and through the operator's own.
import * as Effect from "effect/Effect"
import { expect } from "vitest"
import { stringify } from "yaml"
import { digestOf } from "../../../src/domain/trajectory/hashedJson.js"
import { Store } from "../../../src/services/ports/Store.js"
import { digestFixture } from "../../../src/services/trajectory/fixture.js"
import { runTrajectory } from "../../../src/services/trajectory/runTrajectory.js"
import { shop } from "../../support/fakeShop.js"
import { command, manifestWith } from "../../trajectory/samples.js"

const PROGRAM = "#!program"

const launch = ({ stdin }) => ({
  stdout: JSON.stringify({
    schemaVersion: 1,
    requestDigest: digestOf(stdin.trimEnd()),
    status: "completed",
    reportedCompletion: "verified",
    effectiveModel: JSON.parse(stdin).model,
    toolchain: [{ name: "bash", version: "1", executablePath: "/usr/bin/bash", binaryDigest: digestOf(PROGRAM) }],
  }),
  stderr: "a trace",
})

const writeManifest = Effect.fnUntraced(function* () {
  const manifest = manifestWith({
    schema_version: 2,
    arms: ["plain", "ruled"],
    repository: { digest: (yield* digestFixture("/repo/fixture")).digest },
    model: { seed: undefined, seed_unsupported_reason: "none" },
    budget: { max_estimated_cost_micros: 1_000_000 },
    oracle: { commands: [command("check", ["bash", "check.sh"])] },
  })
  yield* (yield* Store).write("/repo/scenario.yaml", stringify(manifest))
})

const running = (more) => () =>
  runTrajectory({
    manifest: "scenario.yaml",
    launcher: "launcher.yaml",
    stateRoot: "/state",
    runId: "one",
    allowPassingOracles: true,
    ...more,
  })
const resuming = running({ resume: true })

const scenario = (launcher, value, successes) => ({
  world: shop({
    size: 0,
    host: { env: { CORTEX_APPROVE_TRAJECTORY: "1" } },
    programs: { bash: () => ({}), launch },
    agent: ({ tree }) => ({ edits: { "src/value": "CLAUDE.md" in tree ? "fixed\n" : "botched\n" } }),
    files: {
      "fixture/src/value": value,
      "fixture/check.sh": "grep -q fixed src/value\n",
      "rules/CLAUDE.md": "HELP",
      "launcher.yaml": stringify({ schema_version: 2, ...launcher }),
    },
  }),
  elsewhere: { "/usr/bin/bash": PROGRAM, "/usr/bin/launch": PROGRAM },
  before: writeManifest,
  run: running(),
  remedy: { says: "add --resume", program: resuming },
  alwaysAt: /^fail at (Trees.hash|Workspace.enclose.run)|^crash at Store.write/,
  changes: ["/state/"],
  varies: /^\/state\/sample\/one\/(report\.json|rollouts)/,
  outcome: ({ report }, disk) => {
    expect(report.arms.map(({ counted, success, error }) => ({ counted, success, error }))).toEqual(
      successes.map((success) => ({ counted: true, success })),
    )
    expect(JSON.parse(disk["/state/sample/one/report.json"])).toEqual(report)
  },
})

const byAgent = scenario({ agent: "claude", arms: { plain: {}, ruled: { harness: "rules" } } }, "broken\n", [
  false,
  true,
])

export const trajectory = {
  "trajectory run": byAgent,
  "trajectory run, own launcher": scenario({ argv: ["/usr/bin/launch"] }, "fixed\n", [true, true]),
  "trajectory resume": { ...byAgent, killedAt: { rollout: 1, program: byAgent.run }, run: resuming },
}
