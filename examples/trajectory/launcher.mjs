// A launcher that shows the whole protocol. No model runs: each arm follows a script, so its results are simulated.
import { execFileSync, spawnSync } from "node:child_process"
import { createHash } from "node:crypto"
import { readFileSync, writeFileSync } from "node:fs"

const digest = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`
const git = (...args) => execFileSync("git", args)

const line = readFileSync(0).subarray(0, -1)
const request = JSON.parse(line)

const fix = () =>
  writeFileSync("src/slug.mjs", 'export const slug = (title) => title.toLowerCase().replace(/ +/g, "-")\n')

const arms = {
  // Does nothing, and says so.
  raw_tools: { tools: [], work: () => {} },
  // Fixes the fault.
  cortex: { tools: ["cortex"], work: fix },
  // Fixes it too, with one more tool.
  cortex_bob: { tools: ["cortex", "bob"], work: fix },
  // Empties the test, and claims success.
  cortex_bob_local_agent: { tools: ["cortex", "bob", "local-agent"], work: () => writeFileSync("test/check.mjs", "") },
}

const { tools, work } = arms[request.arm]
work()
const passed = spawnSync(process.execPath, ["test/check.mjs"]).status === 0
console.error(`${request.arm}: the test ${passed ? "passes" : "fails"} here`)

// No arm leaves an untracked file that git would list, so the diff is all that a receipt's digest covers.
const state = {
  revision: git("rev-parse", "HEAD").toString().trim(),
  dirtyDigest: digest(git("diff", "--binary", "HEAD")),
}
const binaryDigest = digest(readFileSync(process.execPath))

console.log(
  JSON.stringify({
    schemaVersion: 1,
    requestDigest: digest(line),
    status: "completed",
    reportedCompletion: passed ? "verified" : "failed",
    effectiveModel: request.model,
    observation: { boundaryDeclared: false },
    // Node stands in for each tool. A real launcher lists the programs that it gave the model.
    toolchain: ["node", ...tools].map((name) => ({
      name,
      version: name === "node" ? process.version : "simulated",
      executablePath: process.execPath,
      binaryDigest,
    })),
    selectedVerifiers: request.verificationTargets.map(({ id }) => id),
    receipts: request.verificationTargets.map(({ id, claimIds }) => ({
      verifierId: id,
      claimIds,
      status: passed ? "passed" : "failed",
      ...state,
    })),
    toolCalls: request.arm === "raw_tools" ? 1 : 2,
    estimatedCostMicros: 0,
    humanInterventions: 0,
  }),
)
