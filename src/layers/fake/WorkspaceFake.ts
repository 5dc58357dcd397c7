import { basename, join, resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import { applyPatch } from "diff"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { PROBE_SCRIPT } from "../../domain/emulator/runtime/access.js"
import { type Bundle, isWithin, textFile, textOf } from "../../domain/files/Bundle.js"
import { splitPatch } from "../../domain/tasks/patch.js"
import { type Change, entryText } from "../../domain/workspace/Change.js"
import { readBundle, readOptional, writeBundle } from "../../services/files.js"
import { UnknownRevision } from "../../services/ports/Git.js"
import { type Box, type BoxCommand, Workspace } from "../../services/ports/Workspace.js"
import type { Files } from "./FileSystemFake.js"
import { type FakeRepository, findCommit } from "./GitFake.js"
import { type FakePrograms, outputOf } from "./ProcessFake.js"

/** Stands in for bash. Gets the text of a check.sh or precondition.sh and the working tree, and says whether it exits 0. */
export type FakeShell = (script: string, tree: Files) => boolean

/** Understands scripts whose lines are `grep -q WORD FILE`, with or without a leading `!`. */
export const grepShell: FakeShell = (script, tree) =>
  [...script.matchAll(/^(! )?grep -q (\S+) (\S+)$/gm)].every(
    ([, not, word = "", file = ""]) => (tree[file]?.includes(word) ?? false) === (not === undefined),
  )

const filesOf = (bundle: Bundle): Files => Object.fromEntries(bundle.map((file) => [file.path, textOf(file)]))

export const readTree = (root: string) => Effect.map(readBundle(root, ["."], root), filesOf)

/** Null deletes a file. */
export const editTree = Effect.fnUntraced(function* (root: string, edits: Readonly<Record<string, string | null>>) {
  for (const [path, text] of Object.entries(edits)) {
    yield* text === null
      ? (yield* FileSystem).remove(join(root, path), { force: true })
      : writeBundle(root, [textFile(path, text)])
  }
})

const patched = (tree: Files, patch: string | Uint8Array) => {
  const edits: Record<string, string | null> = {}
  for (const { change, content, from, path } of splitPatch(patch)) {
    const text = applyPatch(tree[from] ?? "", new TextDecoder().decode(content))
    if (text === false) return undefined
    Object.assign(edits, { [from]: null }, { [path]: change === "delete" ? null : text })
  }
  return edits
}

const differences = (before: Files, after: Files): ReadonlyArray<Change> => {
  const entry = (text: string | undefined) =>
    text === undefined ? null : { kind: "file" as const, content: Buffer.from(text) }
  return Object.keys({ ...before, ...after })
    .toSorted()
    .filter((path) => before[path] !== after[path])
    .map((path) => ({ path, before: entry(before[path]), after: entry(after[path]) }))
}

/** Workspaces as folders of FileSystem. Their only programs are `git apply`, the access probe and those given here. */
export const WorkspaceFake = (repository: FakeRepository, shell: FakeShell = grepShell, programs: FakePrograms = {}) =>
  Layer.effect(
    Workspace,
    Effect.map(FileSystem, (fs) => {
      const withFiles = Effect.provideService(FileSystem, fs)
      const folder = Effect.orDie(fs.makeTempDirectoryScoped({ prefix: "workspace-" }))

      const run = Effect.fnUntraced(function* (root: string, command: BoxCommand) {
        const {
          argv: [path = "", argument = "", script, , ...probed],
          stdin = "",
        } = command
        const program = basename(path)
        // Nothing outside a fake workspace can be read from within it.
        if (script === PROBE_SCRIPT) return { stdout: probed.map((_, at) => `probe ${at} hidden\n`).join("") }
        const tree = yield* readTree(root)
        if (program === "bash") return { code: shell(yield* fs.readFileString(resolve(root, argument)), tree) ? 0 : 1 }
        if (program !== "git" || argument !== "apply")
          return programs[program]?.({ ...command, cwd: root, env: { ...command.env } })
        const edits = patched(tree, stdin)
        if (edits === undefined) return { code: 1, stderr: "patch does not apply" }
        return yield* Effect.as(editTree(root, edits), { code: 0 })
      })

      const enclose = (root: string) =>
        Effect.map(folder, (scratch): Box => ({
          isolation: "bubblewrap",
          root,
          scratch,
          run: (command) => run(root, command).pipe(Effect.map(outputOf), withFiles, Effect.orDie),
          writeScratch: (files) => withFiles(writeBundle(scratch, files)),
          readScratch: (path) => withFiles(readOptional(join(scratch, path))),
        }))

      const open = (tree: Readonly<Record<string, string | null>>) =>
        folder.pipe(
          Effect.tap((root) => Effect.orDie(withFiles(editTree(root, tree)))),
          Effect.flatMap(enclose),
        )

      return Workspace.of({
        isolation: (wanted) => Effect.succeed(wanted === "auto" ? "bubblewrap" : wanted),
        enclose,
        clean: () => Effect.succeed({ snapshots: 0, workspaces: 0, bytes: 0, inUse: 0 }),
        prepare: ({ commit, harness, hidden }) => {
          const committed = repository.commits[findCommit(repository, commit) ?? ""]
          if (committed === undefined) return new UnknownRevision({ revision: commit })
          const kept = Object.entries(committed).filter(
            ([path]) => ![".evolve", ...harness.owns].some((owned) => isWithin(path, owned)),
          )
          const start = { ...Object.fromEntries(kept), ...filesOf(harness.files) }
          return Effect.succeed({
            open: Effect.map(open(start), (box) => ({
              ...box,
              hidden,
              changes: () =>
                readTree(box.root).pipe(
                  Effect.map((tree) => differences(start, tree)),
                  withFiles,
                  Effect.orDie,
                ),
            })),
            openForGrading: (changes) =>
              open({
                ...start,
                ...Object.fromEntries(changes.map(({ after, path }) => [path, after && entryText(after)])),
              }),
          })
        },
      })
    }),
  )
