// Atlases for tests: in memory for the domain, and on disk for the command line.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { audit } from "../../src/domain/emulator/audit/audit.js"
import { readClosure } from "../../src/domain/emulator/closure/Closure.js"
import { sealClosure } from "../../src/domain/emulator/closure/seal.js"
import { chartRef, toYaml } from "../../src/domain/emulator/design/Draft.js"
import { designDrafts, withDefaults } from "../../src/domain/emulator/design/fromDesign.js"
import { sessionDrafts } from "../../src/domain/emulator/design/fromSession.js"
import { hasBubblewrap } from "../support/bubblewrap.js"

export const hasSandbox = hasBubblewrap

export const closureOf = (files) =>
  Effect.runSync(readClosure((ref) => Effect.succeed(files.has(ref) ? Buffer.from(files.get(ref)) : "does not exist")))

export const sealed = (files) => new Map([...files, ...sealClosure(closureOf(files))])

export const filesOf = (drafts, extra = {}, contract = {}) =>
  sealed(
    new Map([
      ...drafts.flatMap(({ chart, files }) => [
        ...files,
        [chartRef(chart.chart_id), toYaml({ environment_chart: chart })],
      ]),
      ...Object.entries(extra),
      [
        "emulator-spec.yaml",
        toYaml({
          emulator_contract: {
            packet_version: "EC-v1",
            contract_id: "EC-test",
            origin: "mixed",
            atlas: { charts: drafts.map(({ chart }) => ({ chart_ref: chartRef(chart.chart_id) })) },
            ...contract,
          },
        }),
      ],
    ]),
  )

export const audited = (files) => audit(closureOf(files))

export const draftsOf = (...charts) => Either.getOrThrow(designDrafts("design.yaml", { contract: {}, charts }))

export const atlasOf = (drafts, extra = {}) => {
  const { atlas, findings } = audited(filesOf(drafts, extra))
  if (findings.length > 0) throw new Error(JSON.stringify(findings))
  return atlas
}

export const eq = (path, value) => ({ path, op: "eq", value })

/** A chart of a design that passes on `verify`. */
export const decision = (chart_id, more = {}) =>
  withDefaults(
    {
      chart_id,
      input: `Situation ${chart_id}.`,
      evaluator: {
        authority: { refs: ["policy"] },
        hard_oracles: [{ id: "verifies", type: "decision_class_required", one_of: ["verify"] }],
      },
    },
    more,
  )

/** A door that must be unlocked before it opens. */
export const episode = (chart_id, more = {}) =>
  withDefaults(
    {
      chart_id,
      input: `Open the door of ${chart_id}.`,
      environment: {
        support: { executable: ["act"], judgeable: ["stop"], denied: ["tool"], observed_only: ["handoff"] },
      },
      limits: { max_steps: 4 },
      world: {
        machine: {
          initial_state: { locked: true, open: false, code: 7 },
          visible: ["/locked"],
          rules: [
            { id: "unlock", when: eq("/action/tool", "unlock"), set: { "/locked": false }, result: [1, 2, 3, 4] },
            {
              id: "open",
              when: { all: [eq("/action/tool", "open"), eq("/state/locked", false)] },
              set: { "/open": true, "/by": { from: "/action/content" } },
              side_effect: true,
            },
          ],
          terminal: eq("/state/open", true),
        },
      },
      evaluator: { authority: { refs: ["design"] }, state_diff: [{ id: "opened", expect: eq("/after/open", true) }] },
    },
    more,
  )

export const action = (action_class, more = {}) => ({ action_class, content: "", relied_on_facts: [], ...more })

/** A session in which the agent asks needlessly at line 4 and is corrected at line 5. */
export const correctedSession = ({
  id = "one",
  request = "Rename the helper.",
  correction = "Don't ask me about names like this, just pick one and continue.",
  later = "Renamed.",
} = {}) => ({
  id,
  file: `/sessions/${id}.jsonl`,
  fileDigest: "0".repeat(64),
  events: [
    { line: 1, role: "user", text: request },
    { line: 2, role: "tool_call", tool: "Bash", text: '{"command":"ls"}' },
    { line: 3, role: "tool_result", text: "helper.js" },
    { line: 4, role: "assistant", text: "Would you like me to call it format or render instead?" },
    { line: 5, role: "user", text: correction },
    { line: 6, role: "assistant", text: later },
  ],
})

/** The confirmed chart of such a session. */
export const sessionDraft = (session = {}, more = {}, partition = "development") => {
  const [{ chart, files }] = sessionDrafts(correctedSession(session), {
    group_id: `g-${session.id ?? "one"}`,
    partition,
  })
  return { files, chart: withDefaults(chart, { claim: { confirmed: true }, ...more }) }
}

/** Compiles a design into `atlas` in a sandbox. `script` is the body of a shell actor. */
export const designOnDisk = async (box, charts, script, contract = {}) => {
  const actor = { kind: "command", command: ["bash", "actor.sh"], assets: [{ ref: "actor.sh", role: "tool" }] }
  box.write({
    "actor.sh": `say() { echo "{\\"decision\\": {\\"action_class\\": \\"$1\\", \\"tool\\": \${2:+\\"}\${2:-null}\${2:+\\"}}}"; }\nread -r input\n${script}\n`,
    "design.yaml": toYaml({ emulator_design: { contract: { actor, ...contract }, charts } }),
  })
  return await box.json("emulator", "design", "--from", "design.yaml", "--out", "atlas")
}

export const jsonLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line))
