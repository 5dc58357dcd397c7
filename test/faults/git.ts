// The fake repository, with the further git commands that mining, exports and trajectories use.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { FileSystem } from "@effect/platform/FileSystem"
import { createPatch } from "diff"
import { GitFake } from "../../src/layers/fake/index.js"
import { editTree } from "../../src/layers/fake/WorkspaceFake.js"
import { Git } from "../../src/services/ports/Git.js"

export const BASE = "c0".repeat(20)
const FIX = "f1".repeat(20)

const hex = (text) => Buffer.from(text).toString("hex")

/** `world.fix` is a second commit: `{ message, files }`. A blob's id is its content in hex. */
export const withPlumbing = ({ committed, fix }, fs) => {
  const commits = { [BASE]: committed, ...(fix && { [FIX]: { ...committed, ...fix.files } }) }
  const edited = Object.entries(fix?.files ?? {})
  const answers = {
    log: () => `/${FIX} ${BASE}\n${fix.message}\0${edited.map(([path]) => `${path}\0`).join("")}/${BASE} \nStart\0`,
    diff: () =>
      edited
        .map(([path, text]) => {
          const hunks = createPatch(path, committed[path], text).replace(/^[^]*?(?=^@@)/m, "")
          return `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n${hunks}`
        })
        .join(""),
    "ls-tree": (args) =>
      Object.entries(commits[args.at(-1)])
        .map(([path, text]) => `100644 blob ${hex(text)}\t${path}\0`)
        .join(""),
    "cat-file": (_, { stdin }) => stdin.replace(/(\w+)\n/g, (_, id) => `${id.length / 2}\n${Buffer.from(id, "hex")}\n`),
    "rev-parse": (args) => (args.at(-1).endsWith("^{tree}") ? "7e".repeat(20) : ""),
  }
  const silent = ["init", "add", "commit", "config", "grep", "merge-base", "read-tree", "rm"]
  const git = Context.get(Effect.runSync(Effect.scoped(Layer.build(GitFake({ root: "/repo", commits })))), Git)
  const run = Effect.fnUntraced(function* (cwd, args, options) {
    const command = args.find((word) => /^[a-z][a-z-]*$/.test(word))
    if (command === "checkout-index") yield* Effect.provideService(editTree(cwd, committed), FileSystem, fs)
    else if (!(command in answers) && !silent.includes(command)) return yield* git.run(cwd, args, options)
    return { code: 0, stdout: Buffer.from(answers[command]?.(args, options) ?? "") }
  })
  return { ...git, run }
}
