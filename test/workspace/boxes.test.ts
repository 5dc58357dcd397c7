import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { textFile } from "../../src/domain/files/Bundle.js"
import { Workspace } from "../../src/services/ports/Workspace.js"
import { writeFiles } from "../support/sandbox.js"
import { isolations, rig, sleepers, strayScript } from "./rig.js"
import { hasBubblewrap } from "../support/bubblewrap.js"

const inBox = (machine, enclosure, use) =>
  machine.run(
    Effect.flatMap(Workspace, (workspace) =>
      Effect.flatMap(workspace.enclose(machine.root, { hidden: [], ...enclosure }), use),
    ),
  )
const shell =
  (script, rest = {}) =>
  (box) =>
    box.run({ argv: ["sh", "-c", script], ...rest })

describe.each(isolations)("%s", (isolation) => {
  test("commands get their input, keep their exit status and write the enclosed folder", async () => {
    const machine = rig(isolation)
    const output = await inBox(
      machine,
      { isolation },
      shell("cat > made; echo out; echo err >&2; exit 7", { stdin: "in" }),
    )
    expect([output.exit.code, `${output.stdout}`, `${output.stderr}`, machine.read("made")]).toEqual([
      7,
      "out\n",
      "err\n",
      "in",
    ])
    for (const argv of [["no-such-program"], ["true", "x".repeat(2 ** 22)]])
      expect((await inBox(machine, { isolation }, (box) => box.run({ argv }))).exit._tag).toBe("NotStarted")
  })

  test("links in the scratch folder lead the host nowhere", async () => {
    const machine = rig(isolation)
    writeFiles(machine.home, { secret: "kept" })
    const read = await inBox(machine, { isolation }, (box) =>
      Effect.gen(function* () {
        yield* shell(`cd ${box.scratch}; ln -s ${machine.home} folder; ln -s ${machine.home}/secret file; mkfifo pipe`)(
          box,
        )
        const before = yield* Effect.forEach(["folder/secret", "file", "pipe"], box.readScratch)
        yield* box.writeScratch([textFile("folder/secret", "new"), textFile("file", "new")])
        return [...before, yield* box.readScratch("file")]
      }),
    )
    expect([...read, readFileSync(join(machine.home, "secret"), "utf8")]).toEqual([
      undefined,
      undefined,
      undefined,
      "new",
      "kept",
    ])
    expect(readdirSync(machine.home)).toEqual([".gitconfig", "secret"])
  })

  test("no descendant outlives a command, however it ends", async () => {
    const machine = rig(isolation)
    // Without bubblewrap, an enclosed folder may hold the user's own processes, so only the environment tells.
    const { script, duration } = strayScript(isolation === "portable" ? "" : undefined)
    const ended = await inBox(machine, { isolation }, shell(script))
    expect([`${ended.stdout}`, await sleepers(duration)]).toEqual(["started\n", 0])
    await inBox(machine, { isolation }, (box) =>
      Effect.timeoutOption(shell(`${script}; sleep ${duration}`)(box), "1 second"),
    )
    expect(await sleepers(duration)).toBe(0)
  })

  test("a command that runs out of time may say its last words", async () => {
    const argv = [
      "node",
      "-e",
      "process.on('SIGINT', () => { console.log('cost'); process.exit() }); setInterval(() => {}, 99)",
    ]
    const output = await inBox(rig(isolation), { isolation }, (box) =>
      box.run({ argv, timeoutMs: 3000, stopSignal: "SIGINT" }),
    )
    expect([output.exit._tag, `${output.stdout}`]).toEqual(["TimedOut", "cost\n"])
  })

  test("a conversation goes line by line until there is no answer", async () => {
    const reply = (line) => (line.length < 3 ? `${line}\n` : undefined)
    const output = await inBox(
      rig(isolation),
      { isolation },
      shell('while read line; do echo "$line."; done', { stdin: "\n", reply }),
    )
    expect(`${output.stdout}`).toBe(".\n..\n...\n")
  })
})

test.skipIf(!hasBubblewrap)("bubblewrap can take away writing and the network", async () => {
  const machine = rig("bubblewrap")
  const script = "touch made 2>/dev/null || echo read-only; sed -n 's/^ *\\(lo\\|e.*\\):.*/\\1/p' /proc/net/dev"
  const output = await inBox(machine, { isolation: "bubblewrap", readOnly: true, network: false }, shell(script))
  expect(`${output.stdout}`).toBe("read-only\nlo\n")
})

test.skipIf(!hasBubblewrap)("a transparent box leaves the machine as it is, but for what is hidden", async () => {
  const machine = rig("bubblewrap")
  writeFiles(machine.folder, { "run/answer": "hidden", "run/shown": "shown ", "run/log/old": "", single: "hidden" })
  const at = (path) => join(machine.folder, path)
  const enclosure = {
    isolation: "bubblewrap",
    transparent: true,
    hidden: [at("run"), at("single"), at("gone")],
    writable: [at("run/log")],
  }
  const script = `cd ..; cat run/answer single run/shown; echo "$HOME$ONLY"; touch home/new run/log/new`
  const output = await inBox(machine, enclosure, shell(script, { env: { ONLY: "env" }, expose: [at("run/shown")] }))
  expect([`${output.stdout}`, machine.exists(at("home/new")), machine.exists(at("run/log/new"))]).toEqual([
    "shown env\n",
    true,
    true,
  ])
})
