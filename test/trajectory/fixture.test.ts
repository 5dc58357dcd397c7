import { execFileSync } from "node:child_process"
import { chmodSync, mkdirSync, readdirSync, renameSync, symlinkSync, truncateSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { TREE_LIMITS } from "../../src/domain/trajectory/changes.js"
import { digestFile, listTree } from "../../src/services/digests.js"
import { digestFixture } from "../../src/services/trajectory/fixture.js"
import { validateScenario } from "../../src/services/trajectory/openScenario.js"
import { commitFixture } from "../../src/services/trajectory/workspaces.js"
import { scratchFolder, writeFiles } from "../support/sandbox.js"
import { command } from "./samples.js"
import { onMachine, scenario, sha256 } from "./scenario.js"

const refusalOf = async (program) => (await onMachine(Effect.flip(program))).message
const treeOf = (files) => {
  const folder = scratchFolder()
  writeFiles(folder, files)
  for (const [path, content] of Object.entries(files))
    chmodSync(join(folder, path), content.startsWith("#!") ? 0o755 : 0o644)
  return folder
}

test("the published tree gives the published digest and commit", async () => {
  const folder = treeOf({ Z: "", "a/run": "#!/bin/sh\n", "a.txt": "hi\n" })
  mkdirSync(join(folder, "e"))
  const published = "sha256:81eb4af15b90f772d0952c48ea7c4f74809cec4515d697f9e38c9161c610cfd0"
  expect(await onMachine(digestFixture(folder))).toMatchObject({
    digest: published,
    warnings: [expect.stringContaining("such as e")],
  })

  chmodSync(join(folder, "Z"), 0o660)
  expect((await onMachine(digestFixture(folder))).digest).not.toBe(published)
  expect((await onMachine(digestFixture(folder, { portable: true }))).digest).toBe(published)

  await onMachine(commitFixture(folder))
  expect(execFileSync("git", ["rev-parse", "HEAD"], { cwd: folder }).toString().trim()).toBe(
    "079610ddcc8a1207bc46393d059c5bf839630fde",
  )
})

test("names are taken in byte order, and large files in pieces", async () => {
  const large = "0123456789".repeat(100_000)
  const folder = treeOf({ "😀": large, "\uff5e": "b" })
  expect((await onMachine(digestFixture(folder))).digest).toBe(
    sha256(`file\0\uff5e\0-rw-r--r--\0b\0file\0😀\0-rw-r--r--\0${large}\0`),
  )
  expect(`sha256:${await onMachine(digestFile(join(folder, "😀")))}`).toBe(sha256(large))
})

test.each([
  ["a link", (folder) => symlinkSync("a", join(folder, "b")), "b is a symbolic link"],
  ["a pipe", (folder) => execFileSync("mkfifo", [join(folder, "b")]), "b is not a regular file"],
  ["git's data", (folder) => writeFiles(folder, { "b/.git": "" }), "b/.git is git's own data"],
  ["a large file", (folder) => truncateSync(join(folder, "a"), 2 ** 28 + 1), "256 MiB for one file"],
  [
    "a large tree",
    (folder) =>
      [..."bcde"].forEach((name) => (writeFileSync(join(folder, name), ""), truncateSync(join(folder, name), 2 ** 28))),
    "1024 MiB in all",
  ],
])("a fixture with %s is refused", async (_, spoil, message) => {
  const folder = treeOf({ a: "1" })
  spoil(folder)
  expect(await refusalOf(digestFixture(folder))).toContain(message)
})

test("entries and path names are limited, and the root is no link", async () => {
  const folder = treeOf({ "a/b": "", c: "" })
  expect(await onMachine(listTree(folder, { ...TREE_LIMITS, entries: 3, pathBytes: 5 }))).toHaveLength(3)
  expect(await refusalOf(listTree(folder, { ...TREE_LIMITS, entries: 2 }))).toContain("2 files and folders")
  expect(await refusalOf(listTree(folder, { ...TREE_LIMITS, pathBytes: 4 }))).toContain("of path names")
  symlinkSync("a", join(folder, "link"))
  expect(await refusalOf(digestFixture(join(folder, "link")))).toContain("is a symbolic link")
})

test("validation checks the files that a manifest names, and runs and writes nothing", async () => {
  const box = await scenario(
    { a: "", b: "" },
    { manifest: { oracle: { commands: [command("check", ["touch", "ran"])] } } },
  )
  const validate = validateScenario(box.options.manifest)
  const listing = () => readdirSync(box.folder, { recursive: true }).toSorted()
  const before = listing()
  expect(await onMachine(validate)).toMatchObject({
    arms: ["a", "b"],
    ok: true,
    scenarioId: "sample",
    schemaVersion: 2,
  })
  expect(listing()).toEqual(before)

  symlinkSync(box.options.manifest, join(box.home, "link.yaml"))
  expect((await onMachine(validateScenario(join(box.home, "link.yaml")))).ok).toBe(true)

  const specAt = (path) => ({ oracle: { glyphrun_specs: [{ id: "flow", path, claim_ids: ["works"], timeout: "1s" }] } })
  box.write({ "large.yml": "x".repeat(2 ** 20 + 1) })
  symlinkSync("fixture", join(box.root, "linked"))
  for (const [changes, problem] of [
    [{ oracle: { protected_paths: ["src"] } }, "oracle.protected_paths.0: src is not a file of the fixture"],
    [specAt("none.yml"), "oracle.glyphrun_specs.0.path: none.yml does not exist"],
    [specAt("linked/check.sh"), "must not pass through a symbolic link"],
    [specAt("large.yml"), "over the limit of 1024 KiB"],
    [{ goal: "x".repeat(2 ** 20) }, "over the limit of 1024 KiB"],
  ]) {
    box.rewrite(changes)
    expect(await refusalOf(validate)).toContain(problem)
  }

  box.rewrite()
  box.chmod("check.sh", 0o755)
  expect(await refusalOf(validate)).toMatch(/repository.digest: must equal the fixture's tree digest, which is sha256:/)
  renameSync(box.fixture, join(box.root, "moved"))
  symlinkSync("moved", box.fixture)
  expect(await refusalOf(validate)).toContain("repository.fixture: fixture must not pass through a symbolic link")
})
