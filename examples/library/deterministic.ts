// A whole evaluation with no process, no disk and no waiting. It prints the same each time.
import assert from "node:assert/strict"
import { evaluate, openProject } from "cortex-evolve"
import { type FakeWorld, inFakeWorld } from "cortex-evolve/testing"
import { Effect, Random } from "effect"

const task = (file: string) => ({ prompt: file, fix: { [file]: "fixed\n" }, check: `grep -q fixed ${file}` })

const world: FakeWorld = {
  committed: { "src/a.js": "broken\n", "src/b.js": "broken\n" },
  files: { ".evolve/candidate/careful/RULE.md": '---\npaths: ["src/**"]\n---\nRun the tests first.\n' },
  tasks: { "01": task("src/a.js"), "02": task("src/b.js") },
  agent: ({ prompt, tree }) =>
    Effect.gen(function* () {
      yield* Effect.sleep("2 minutes")
      const chance = ".claude/rules/careful.md" in tree ? 0.95 : 0.1
      return { edits: { [prompt]: (yield* Random.next) < chance ? "fixed\n" : "wrong\n" } }
    }),
}

const score = await openProject().pipe(
  Effect.flatMap((project) => evaluate(project, { candidates: ["careful"], parallel: 2 })),
  inFakeWorld(world),
  Effect.runPromise,
)

assert.equal(score.verdict, "KEEP")
console.log(JSON.stringify(score))
