import { execFileSync, spawnSync } from "node:child_process"
import { chmodSync, chownSync, existsSync, mkdirSync, readdirSync, symlinkSync, utimesSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { Workspace } from "../../src/services/ports/Workspace.js"
import { prepareJob } from "../../src/services/rollout/runCheck.js"
import { writeFiles } from "../support/sandbox.js"
import { FIX, isolations, plantBug, rig } from "./rig.js"

const cached = (machine, kind) =>
  readdirSync(join(machine.sandboxRoot, "snapshots")).filter((name) => new RegExp(`^${kind}-\\w+$`).test(name))

const checking = (script) => ({ task: { "check.sh": script } })

const uv = spawnSync("sh", ["-c", "command -v uv"], { encoding: "utf8" }).stdout.trim()

/** A Python project that builds itself, so that installing it needs no index. */
const pythonProject = {
  "pyproject.toml": `[project]\nname = "calc"\nversion = "1"\nrequires-python = ">=3.8"
[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n`,
  "backend.py": `import os, zipfile
def build_editable(folder, *_, **__):
    name = "calc-1-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("calc.pth", os.path.abspath("src"))
        wheel.writestr("calc-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: calc\\nVersion: 1\\n")
        wheel.writestr("calc-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("calc-1.dist-info/entry_points.txt", "[console_scripts]\\ncalc = calc:main\\n")
        wheel.writestr("calc-1.dist-info/RECORD", "")
    return name
`,
  "src/calc.py": "def main(): return 1\n",
}

const provesEditable = async (machine) => {
  expect(
    await machine.rollout('git diff --quiet; test -z "$(git status --porcelain)"', checking("calc")),
  ).toMatchObject({ pass: 0, valid: 1 })
  expect(await machine.rollout("echo 'def main(): return 0' > src/calc.py; calc", checking("calc"))).toMatchObject({
    pass: 1,
  })
}

describe.each(isolations)("%s", (isolation) => {
  test("workspace links resolve inside the workspace, and commits with one lockfile share an install", async () => {
    const machine = rig(isolation)
    machine.write({
      ".gitignore": "node_modules\n",
      "package.json": '{"name":"root","workspaces":["lib"]}',
      "lib/package.json": '{"name":"lib","version":"1.0.0","bin":"cli.js"}',
      "lib/cli.js": "#!/usr/bin/env node\nconsole.log(require('lib'))",
      "lib/index.js": "module.exports = 'first'",
    })
    execFileSync("npm", ["install", "--offline", "--no-audit", "--no-update-notifier"], {
      cwd: machine.root,
      env: machine.env,
    })
    const first = machine.commit()
    machine.commit({ "lib/index.js": "module.exports = 'second'" })
    const printed = async (script, base) =>
      (await machine.rollout(script, { ...checking("lib"), base })).evidence["check.txt"]

    expect(await printed("true")).toBe("second")
    expect(await printed("true", first)).toBe("first")
    expect(await printed(`echo "module.exports = 'edited'" > lib/index.js; lib | grep edited`)).toBe("edited")
    expect(await printed("rm node_modules/.bin/lib; echo 'echo forged' > node_modules/.bin/lib")).toBe("second")
    expect(cached(machine, "deps")).toHaveLength(1)
  })

  test("what a setup builds from one commit's source never reaches another commit", async () => {
    const setup =
      'cp source built; echo "$PWD/source" > where; mkdir __pycache__; echo changed > source; cat ~/.registry > token-free'
    const machine = rig(isolation, { environment: { setup } })
    writeFiles(machine.home, { ".registry": "configured\n" })
    const first = machine.commit({ source: "first\n" })
    machine.commit({ source: "second\n" })
    const check = checking(
      'cat built "$(cat where)" token-free; ls -d __pycache__ ~/.registry 2>/dev/null; git status --porcelain',
    )
    expect((await machine.check("broken", check)).output).toBe("second\nsecond\nconfigured")
    const { evidence } = await machine.rollout("echo forged > built", { ...check, base: first })
    expect(evidence["check.txt"]).toBe("first\nfirst\nconfigured")
  })

  test("an editable pip install follows the agent's edits", async () => {
    const machine = rig(isolation, { env: { PIP_NO_INDEX: "1" } })
    const python = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" })
    machine.env.PATH = `${dirname(python.trim())}:${machine.env.PATH}`
    machine.commit(pythonProject)
    await provesEditable(machine)
  })

  test("so does an editable uv install", async ({ skip }) => {
    skip(uv === "", "uv is not on PATH")
    const machine = rig(isolation, { env: { UV_OFFLINE: "1" } })
    symlinkSync(uv, join(machine.bin, "uv"))
    machine.write(pythonProject)
    execFileSync(uv, ["lock", "-q"], { cwd: machine.root, env: machine.env })
    machine.commit()
    await provesEditable(machine)
    expect((await machine.check("broken", checking("uv run python -c 'import calc'"))).outcome).toBe("pass")
  })

  test("submodules, links, executable bits and odd names survive, whatever the user's git configuration", async () => {
    const machine = rig(isolation, { name: "répo: один" })
    const inner = rig(isolation)
    inner.commit({ "lib.txt": "pinned\n" })
    machine.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.root, "vendor/lib")
    symlinkSync("vendor/lib/lib.txt", join(machine.root, "link"))
    const base = machine.commit({
      "run.sh": "#!/bin/sh\necho ran\n",
      "日本 語\n.txt": "odd\n",
      ".gitattributes": "run.sh export-ignore\n",
    })
    machine.write({ "vendor/lib/lib.txt": "later\n" })
    machine.git("-C", "vendor/lib", "commit", "-qam", "later")
    writeFiles(machine.home, {
      ".gitconfig": "[core]\nautocrlf = true\nsymlinks = false\nsplitIndex = true\n[commit]\ngpgSign = true\n",
    })
    const linked = join(machine.folder, "linked")
    machine.git("worktree", "add", "-q", "--detach", linked)

    const check = checking(`cat link 日本*; ./run.sh; test -L link && git diff --quiet ${base}`)
    for (const repository of [machine.root, linked]) {
      const { pass, evidence } = await machine.rollout('test -z "$(git status --porcelain)"', { ...check, repository })
      expect([pass, evidence["check.txt"]]).toEqual([1, "pinned\nodd\nran"])
    }
    const edited = await machine.rollout("echo edited > vendor/lib/lib.txt", checking("grep edited link"))
    expect(edited.pass).toBe(1)
  })
})

test("a tree that borrows files from another holds exactly its own commit", async () => {
  const machine = rig("auto")
  machine.git("config", "core.safecrlf", "false")
  const first = machine.commit({
    same: "same\n",
    "deep/er/same": "same\n",
    edited: "one\n",
    gone: "later secret\n",
    "swap/file": "",
    mode: "",
  })
  machine.git("rm", "-rq", "gone", "swap")
  chmodSync(join(machine.root, "mode"), 0o755)
  const second = machine.commit({ edited: "two\n", swap: "" })
  const third = machine.commit({ ".gitattributes": "same eol=crlf\n" })
  const look =
    "git fsck --unreachable 2>&1 | grep -v tree; git status --porcelain; git rev-parse HEAD^{tree}; cat edited; wc -c < same"
  for (const [base, rest] of [
    [first, "one\n5"],
    [second, "two\n5"],
    [third, "two\n6"],
  ]) {
    const { claim, pass } = await machine.rollout(`set +e; ${look}`, { base, ...checking(`git diff --quiet ${base}`) })
    expect([claim, pass]).toEqual([`${machine.git("rev-parse", `${base}^{tree}`)}\n${rest}`, 1])
  }
})

test("a bare repository that holds only the base commit is enough", async () => {
  const machine = rig("auto")
  const bug = plantBug(machine)
  const repository = join(machine.folder, "bare.git")
  machine.git("branch", "base", bug.base)
  machine.git("clone", "-q", "--bare", "--depth=1", "--branch=base", `file://${machine.root}`, repository)
  expect(await machine.rollout(FIX, { ...bug, repository })).toMatchObject({ pass: 1 })
  await expect(machine.rollout(FIX, { base: bug.fixed, repository })).rejects.toMatchObject({ _tag: "UnknownRevision" })
})

test("a failed install is a refusal with its masked output, and is tried once", async () => {
  const machine = rig("auto", {
    env: { NPM_TOKEN: "dummy-token-0123456789" },
    environment: { setup: 'echo >> ~/tries; echo "denied $NPM_TOKEN"; exit 1' },
  })
  machine.commit({ a: "" })
  for (const _ of [1, 2])
    await expect(machine.check("broken")).rejects.toMatchObject({ step: "setup", detail: "denied «redacted»" })
  expect(machine.read(join(machine.home, "tries"))).toBe("\n")
  expect(cached(machine, "deps")).toEqual([])
})

test("the cache keeps to its cap, and clean spares what is in use and what is not ours", async () => {
  const machine = rig("auto", { environment: { cache_max_mb: 1 } })
  for (const letter of "abc") {
    machine.commit({ large: letter.repeat(700_000) })
    expect((await machine.check("broken", checking(`grep -q ${letter} large`))).outcome).toBe("pass")
  }
  expect(cached(machine, "tree")).toHaveLength(1)

  writeFiles(machine.sandboxRoot, { "snapshots/notes.txt": "", "workspaces/run-0123456789abcdef/box/left": "" })
  const clean = Effect.flatMap(Workspace, (workspace) => workspace.clean(machine.sandboxRoot))
  const during = await machine.run(
    Effect.gen(function* () {
      const view = yield* (yield* prepareJob(machine.job({}))).open
      return { ...(yield* clean), exit: (yield* view.run({ argv: ["grep", "-q", "c", "large"] })).exit }
    }),
  )
  expect(during).toMatchObject({ workspaces: 1, inUse: 3, exit: { code: 0 } })
  expect(await machine.run(clean)).toMatchObject({ snapshots: 2, workspaces: 0 })
  expect(readdirSync(join(machine.sandboxRoot, "snapshots"))).toEqual(["notes.txt"])
})

test("a snapshot that the system may have begun to delete is built again", async () => {
  const first = rig("auto")
  first.commit({ a: "" })
  await first.check("broken")
  const tree = join(first.sandboxRoot, "snapshots", cached(first, "tree")[0])
  execFileSync("rm", [join(tree, "files/a")])
  utimesSync(join(tree, "bytes"), 0, 0)
  const second = rig("auto", { host: { temp: first.folder }, environment: { sandbox_root: first.sandboxRoot } })
  const options = { ...checking("test -e a"), repository: first.root, base: first.git("rev-parse", "HEAD") }
  expect((await second.check("broken", options)).outcome).toBe("pass")
})

test("a sandbox root that another user could tamper with is never used", async () => {
  const machine = rig("auto")
  machine.commit({ a: "" })
  mkdirSync(machine.sandboxRoot)
  if (process.getuid() === 0) chownSync(machine.sandboxRoot, 65534, 65534)
  else chmodSync(machine.sandboxRoot, 0o777)
  expect((await machine.check("broken")).outcome).toBe("pass")
  expect(readdirSync(machine.sandboxRoot)).toEqual([])
  expect(existsSync(`${machine.sandboxRoot}-${process.getuid()}/snapshots`)).toBe(true)
  const environment = { sandbox_root: join(machine.sandboxRoot, "inside") }
  await expect(machine.check("broken", { environment })).rejects.toMatchObject({ step: "storage" })
})

test("auto falls back to copies when bubblewrap cannot work, and asking for it says why", async () => {
  const machine = rig("auto")
  writeFiles(machine.bin, { bwrap: "#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1\n" })
  const isolation = (wanted) => machine.run(Effect.flatMap(Workspace, (workspace) => workspace.isolation(wanted)))
  expect(await isolation("auto")).toBe("portable")
  await expect(isolation("bubblewrap")).rejects.toThrow(/No permissions/)
})
