import { isPlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { isWithin } from "../../domain/files/Bundle.js"
import { InvalidFile } from "../../domain/Refusal.js"
import { maskArguments } from "../../domain/trajectory/argv.js"
import { knownSecrets } from "../../domain/secrets/mask.js"
import { unlessEmpty } from "../../domain/trajectory/assessArm.js"
import { childEnvironment } from "../../domain/trajectory/environment.js"
import { digestJson, digestOf } from "../../domain/trajectory/hashedJson.js"
import {
  type Account,
  type ArmStatus,
  MAX_RESULT_BYTES,
  readResult,
  type Tool,
} from "../../domain/trajectory/LauncherResult.js"
import { Host } from "../ports/Host.js"
import type { Output } from "../ports/Process.js"
import { encloseTrusted } from "./enclosure.js"
import type { Assignment, Launcher } from "./Launcher.js"
import { unlessMachineFault } from "./machineFaults.js"
import { pinExecutable, pinScripts } from "./pins.js"
import { workspaceState } from "./workspaceState.js"

interface Fault {
  readonly status: ArmStatus
  readonly errors: ReadonlyArray<string>
}

const faultOf = ({ exit, stdout, truncated }: Output): Fault | undefined => {
  const fault = (status: ArmStatus, error: string) => ({ status, errors: [error] })
  if (exit._tag === "TimedOut") return fault("timeout", "the launcher ran out of time")
  if (truncated.stdout || stdout.length > MAX_RESULT_BYTES)
    return fault("failed", "the launcher's stdout is over 1 MiB")
  if (exit._tag === "NotStarted") return fault("blocked", `the launcher could not start: ${exit.reason}`)
  if (exit._tag === "Signalled") return fault("blocked", `the launcher was killed by ${exit.signal}`)
  return exit.code === 0 ? undefined : fault("failed", `the launcher exited with status ${exit.code}`)
}

const verifyTool = Effect.fnUntraced(function* (tool: Tool, runFolder: string) {
  const found = yield* pinExecutable(tool.executablePath)
  const refuse = (problem: string) => Effect.fail([`toolchain: ${tool.name} ${problem}`])
  if (found === undefined) return yield* refuse("is not an executable file")
  if (isWithin(found.path, runFolder)) return yield* refuse("lies inside the run directory")
  if (found.digest !== tool.binaryDigest) return yield* refuse("does not have the digest given")
  return { ...tool, executablePath: found.path }
})

const accountIn = Effect.fnUntraced(function* ({ run, arm, request }: Assignment, output: Output) {
  const account = yield* readResult(run.scenario.manifest, arm, digestOf(request), output.stdout.toString())
  const toolchain = yield* Effect.forEach(account.toolchain, (tool) => verifyTool(tool, run.folder))
  return { ...account, toolchain } satisfies Account
})

/** The operator's own program, which speaks the request and result protocol. */
export const programLauncher = Effect.fn("programLauncher")(function* (
  file: string,
  { schemaVersion, argv }: { readonly schemaVersion: number; readonly argv: ReadonlyArray<string> },
) {
  const { env } = yield* Host
  const program = yield* pinExecutable(argv[0] ?? "")
  if (program === undefined)
    return yield* new InvalidFile({ file, problems: [`argv.0: ${argv[0]} must be an executable regular file`] })
  const scripts = yield* pinScripts(argv)
  const pins = [program, ...scripts]

  const launch = Effect.fn("programLauncher.launch")(function* (assignment: Assignment) {
    const { run, folders, request, timeoutMs } = assignment
    const traceLimit = run.scenario.manifest.budget.max_trace_bytes
    const box = yield* encloseTrusted(run, folders.workspace, folders.launcherRuntime)
    const output = yield* box.run({
      argv: [program.path, ...argv.slice(1)],
      env: childEnvironment(env, folders.launcherRuntime),
      expose: pins.map(({ path }) => path),
      stdin: `${request}\n`,
      timeoutMs,
      maxOutputBytes: Math.max(MAX_RESULT_BYTES, traceLimit) + 1,
    })
    const overflowed = output.truncated.stderr || output.stderr.length > traceLimit
    const seen = { millis: output.millis, trace: overflowed ? null : output.stderr.toString() }
    const fault = faultOf(output)
    if (fault) return { ...seen, ...fault }

    const read = yield* Effect.either(accountIn(assignment, output))
    if (Either.isLeft(read)) {
      if (isPlatformError(read.left)) return yield* read.left
      return { ...seen, status: "failed" as const, errors: read.left.map((problem) => `invalid result: ${problem}`) }
    }
    const account = read.right
    const state = account.receipts.some(({ status }) => status === "passed")
      ? yield* workspaceState(box).pipe(unlessMachineFault(undefined))
      : undefined
    return { ...seen, status: account.status, errors: [], account, state }
  })

  const launcher: Launcher = {
    record: {
      configDigest: digestJson({ schemaVersion, argv }),
      argv: maskArguments(argv, knownSecrets(env)),
      resolvedPath: program.path,
      binaryDigest: program.digest,
      scripts: unlessEmpty(scripts),
    },
    pins,
    hidden: [],
    harnessOf: () => [],
    launch,
  }
  return launcher
})
