import { execFileSync } from "node:child_process"
import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import { expect, test, vi } from "vitest"
import { HostLive } from "../../src/layers/HostLive.js"
import { ProcessLive } from "../../src/layers/ProcessLive.js"
import { Process } from "../../src/services/ports/Process.js"
import { hasBubblewrap } from "../support/bubblewrap.js"
import { rig } from "./rig.js"

const processesNamed = (mark) =>
  execFileSync("ps", ["-Aww", "-o", "args="], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(mark)).length

test("each turn of a recurring command gets its own input, and few spares wait, until the layer closes", async () => {
  const mark = randomUUID()
  const turn = (kind, index) =>
    Effect.flatMap(Process, ({ run }) =>
      run({
        argv: ["/bin/sh", "-c", 'read -r first <&3; read -r second; echo "$KIND $first $second"', mark],
        cwd: "/",
        env: { KIND: kind },
        briefing: `briefing ${index}\n`,
        stdin: `input ${index}\n`,
      }),
    )
  await Effect.gen(function* () {
    for (const kind of "abcdef") {
      for (const concurrency of [1, 3]) {
        const outputs = yield* Effect.forEach([0, 1, 2], (index) => turn(kind, index), { concurrency })
        expect(outputs.map(({ stdout }) => `${stdout}`)).toEqual(
          [0, 1, 2].map((index) => `${kind} briefing ${index} input ${index}\n`),
        )
      }
    }
    yield* Effect.promise(() => vi.waitFor(() => expect(processesNamed(mark)).toBe(4)))
  }).pipe(Effect.provide(ProcessLive), Effect.provide(HostLive), Effect.runPromise)
  await vi.waitFor(() => expect(processesNamed(mark)).toBe(0))
})

test.skipIf(!hasBubblewrap)("a sandbox from a spare process is as fresh as the first", async () => {
  const machine = rig("bubblewrap")
  machine.commit({ file: "" })
  for (let turn = 0; turn < 4; turn++)
    expect((await machine.rollout("ls; touch left; cat <&3 || echo closed")).claim).toBe("file\nclosed")
})
