import { execFileSync } from "node:child_process"
import { chmodSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { changedLines, joinPatches, pathsOf, splitPatch } from "../../src/domain/tasks/patch.js"
import { sandbox } from "../support/sandbox.js"

test("splits what git writes: quoted paths, binary files, renames, modes and other encodings", () => {
  const box = sandbox()
  const long = "a line that stays\n".repeat(20)
  box.commit({ "old name.txt": long, "gone.txt": "x\n", "run.sh": "x\n", "latin.txt": "caf\n", "a b/ü.js": "-- x\n" })
  rmSync(join(box.root, "old name.txt"))
  rmSync(join(box.root, "gone.txt"))
  chmodSync(join(box.root, "run.sh"), 0o755)
  box.commit({
    "new name.txt": long,
    "latin.txt": Buffer.from("caf\xe9\n", "latin1"),
    "a b/ü.js": "++ y\ndiff --git a/no b/no\n",
    'say "hi".bin': Buffer.from([0, 1, 2]),
    empty: "",
  })
  for (const quotePath of [true, false]) {
    const args = ["-c", `core.quotePath=${quotePath}`, "diff", "--binary", "-M", "HEAD~", "HEAD"]
    const patch = execFileSync("git", args, { cwd: box.root, env: box.env })
    const files = splitPatch(patch)
    expect(files.map(({ change, from, path, binary }) => [change, from, path, binary])).toEqual([
      ["edit", "a b/ü.js", "a b/ü.js", false],
      ["add", "empty", "empty", false],
      ["delete", "gone.txt", "gone.txt", false],
      ["edit", "latin.txt", "latin.txt", false],
      ["rename", "old name.txt", "new name.txt", false],
      ["edit", "run.sh", "run.sh", false],
      ["add", 'say "hi".bin', 'say "hi".bin', true],
    ])
    expect(Buffer.from(joinPatches(files)).equals(patch)).toBe(true)
    expect(changedLines(files[0], "+")).toEqual(["++ y", "diff --git a/no b/no"])
  }
})

test("reads a plain unified diff, also as Windows saves it", () => {
  const patch =
    "--- a/x.c\t2024-01-01\n+++ b/x.c\t2024-01-02\n@@ -1 +1 @@\n-a\n+b\n--- /dev/null\n+++ b/y.c\n@@ -0,0 +1 @@\n+c\n"
  for (const text of [patch, patch.replaceAll("\n", "\r\n"), `\ufeff${patch}`])
    expect(splitPatch(text).map(({ change, path }) => `${change} ${path}`)).toEqual(["edit x.c", "add y.c"])
})

test("damaged patches never throw", () => {
  const line = fc.oneof(
    fc.string(),
    fc.constantFrom("diff --git a/x b/x", 'diff --git "a/', "--- a/x", "+++ b/x", "@@ -1 +1 @@", "@@", "rename from y"),
  )
  fc.assert(
    fc.property(fc.array(line), (lines) => Array.isArray(splitPatch(lines.join("\n")))),
    { numRuns: 1000 },
  )
})

test("a patch that lost its last line end, or its trailing white space, is still the same patch", () => {
  const patch = "diff --git a/a b.txt b/a b.txt\n--- a/a b.txt\t\n+++ b/a b.txt\t\n@@ -1,2 +1,2 @@\n \n-1\n+2\n"
  expect(Buffer.from(joinPatches(splitPatch(patch.trimEnd()))).toString()).toBe(patch)
  expect(pathsOf(splitPatch(patch.replace(/[ \t]+$/gm, "")))).toEqual(["a b.txt"])
})
