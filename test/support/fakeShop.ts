// A fake repository whose agent solves a task when the rules in its workspace let it.
import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import { stringify } from "yaml"
import { CortexFake } from "../../src/layers/fake/CortexFake.js"
import { openProject } from "../../src/services/project/openProject.js"

export const rule = (text, paths = "src/**") => `---\npaths:\n  - "${paths}"\n---\n${text}\n`

/** Tasks 01 and 02 are hard: they need a rule that says HELP. A rule that says "BREAK 04" breaks that task. */
export const obedient = ({ prompt, tree }) => {
  const id = /\d+/.exec(prompt)[0]
  const context = Object.entries(tree)
    .filter(([path]) => /^(\.claude|CLAUDE)/.test(path))
    .map(([, text]) => text)
    .join("\n")
  const solves = (Number(id) > 2 || context.includes("HELP")) && !context.includes(`BREAK ${id}`)
  return { edits: { [`src/${id}.txt`]: solves ? "fixed\n" : "botched\n" } }
}

export const shop = ({ size = 4, settings = {}, files = {}, fields = {}, agent = obedient, ...rest } = {}) => {
  const ids = Array.from({ length: size }, (_, index) => String(index + 1).padStart(2, "0"))
  return {
    committed: Object.fromEntries(ids.map((id) => [`src/${id}.txt`, "broken\n"])),
    tasks: Object.fromEntries(
      ids.map((id) => [
        id,
        {
          prompt: `Mend part ${id}`,
          fix: { [`src/${id}.txt`]: "fixed\n" },
          check: `grep -q fixed src/${id}.txt`,
          fields: fields[id],
        },
      ]),
    ),
    files: {
      ".evolve/config.yaml": stringify({ ...settings, measurement: { retry_backoff_s: 0, ...settings.measurement } }),
      ".evolve/candidate/helpful/RULE.md": rule("HELP"),
      ".evolve/candidate/placebo/RULE.md": rule("Be careful."),
      ".evolve/candidate/harmful/RULE.md": rule("HELP, and BREAK 04"),
      ...files,
    },
    agent,
    ...rest,
  }
}

/** Runs a generator, which is given the project, in a fresh fake world. */
export const inShop = (options, program, seed = 1) =>
  Effect.runPromise(
    Effect.flatMap(openProject(), (project) => Effect.gen(() => program(project))).pipe(
      Effect.provide(CortexFake(shop(options))),
      Effect.withRandom(Random.make(seed)),
    ),
  )
