import * as Effect from "effect/Effect"
import type { Exit } from "../ports/Process.js"
import { type BoxCommand, Workspace } from "../ports/Workspace.js"
import { failIfExhausted } from "./machineFaults.js"
import type { Run } from "./Run.js"

/** Under bubblewrap, a signal can only be told by the shell's habit of adding 128 to its number. */
const withSignals = (exit: Exit): Exit =>
  exit._tag === "Exited" && exit.code > 128 && exit.code < 160
    ? { _tag: "Signalled", signal: `signal ${exit.code - 128}` }
    : exit

/** The operator's machine as it is, less the other arms and the oracle's material. */
export const encloseTrusted = Effect.fn("encloseTrusted")(function* (run: Run, workspace: string, runtime: string) {
  const box = yield* (yield* Workspace).enclose(workspace, {
    isolation: run.provenance.isolation,
    transparent: true,
    hidden: run.hidden,
    writable: [runtime],
  })
  return {
    root: box.root,
    run: (command: BoxCommand) =>
      box.run(command).pipe(
        Effect.tap(failIfExhausted),
        Effect.map((output) =>
          box.isolation === "bubblewrap" ? { ...output, exit: withSignals(output.exit) } : output,
        ),
      ),
  }
})
export type TrustedBox = Effect.Effect.Success<ReturnType<typeof encloseTrusted>>
