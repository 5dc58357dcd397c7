// An atlas on the fake layers, whose agent verifies its work only when a rule tells it to.
import * as Effect from "effect/Effect"
import { toYaml } from "../../src/domain/emulator/design/Draft.js"
import { designAtlas } from "../../src/services/emulator/design.js"
import { Store } from "../../src/services/ports/Store.js"

export const place = { folder: "/atlas", root: "emulator-spec.yaml" }

const RULE = ".claude/rules/verify.md"

export const fakeAtlas = (charts, stochastic_repeats = 3) => ({
  committed: {},
  tasks: {},
  files: {
    "CLAUDE.md": "Keep changes small.\n",
    ".evolve/config.yaml": "measurement: { retry_backoff_s: 0 }\n",
    "design.yaml": toYaml({ emulator_design: { contract: { comparison_policy: { stochastic_repeats } }, charts } }),
  },
  agent: ({ tree }) => ({ claim: JSON.stringify({ decision: { action_class: RULE in tree ? "verify" : "respond" } }) }),
})

export const design = () => designAtlas({ source: { kind: "design", file: "design.yaml" }, out: place.folder })

export const addCandidate = () =>
  Effect.flatMap(Store, (store) => store.write(`/atlas/harnesses/candidates/verify/files/${RULE}`, "Run the tests."))
