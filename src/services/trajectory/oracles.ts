import { isAbsolute, join, posix, resolve } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { maskSecrets, withoutSecrets } from "../../domain/secrets/mask.js"
import type { OracleResult, OracleTool, Pin } from "../../domain/trajectory/ArmReport.js"
import { unlessEmpty, unstarted } from "../../domain/trajectory/assessArm.js"
import { millisOf } from "../../domain/trajectory/duration.js"
import { childEnvironment } from "../../domain/trajectory/environment.js"
import { isRelativePath } from "../../domain/trajectory/fields.js"
import { compileGlobs } from "../../domain/trajectory/glob.js"
import { digestOf } from "../../domain/trajectory/hashedJson.js"
import { type ArmFolders, runFiles } from "../../domain/trajectory/layout.js"
import { type Oracle, oraclesOf } from "../../domain/trajectory/Manifest.js"
import { Host } from "../ports/Host.js"
import { type Output, Process } from "../ports/Process.js"
import { encloseTrusted } from "./enclosure.js"
import type { Scenario } from "./openScenario.js"
import { currentDigest, firstChanged, pinExecutable, pinScripts } from "./pins.js"
import { configIsIntact, makeRuntime } from "./privateRuntime.js"
import { millisUntil, type Run } from "./Run.js"

const MAX_OUTPUT_BYTES = 64 * 1024

const argvOf = (oracle: Oracle, specs: string): ReadonlyArray<string> =>
  oracle.kind === "command" ? oracle.argv : ["glyph", "--format", "json", "run", join(specs, oracle.path)]

const inWorkspace = (program: string) => program.includes("/") && !isAbsolute(program)

/** Resolves and hashes each oracle's program and scripts before any arm runs. The fixture's own keep relative paths. */
export const pinOracles = Effect.fn("pinOracles")(function* ({ manifest, fixture }: Scenario) {
  const { which } = yield* Process
  const allowed = compileGlobs(manifest.allowed_changes)
  // A script that arms may change is what the oracle tests, not what it trusts.
  const locate = (operand: string) => {
    const path = posix.normalize(operand)
    if (isAbsolute(path)) return operand
    return isRelativePath(path) && !allowed.matches(path) ? join(fixture, path) : undefined
  }
  return yield* Effect.forEach(oraclesOf(manifest), (oracle) =>
    Effect.gen(function* () {
      const argv = oracle.kind === "command" ? oracle.argv : ["glyph"]
      const [argv0 = ""] = argv
      const found = inWorkspace(argv0) ? locate(argv0) : yield* which(argv0)
      const program = found === undefined ? undefined : yield* pinExecutable(found)
      return {
        id: oracle.id,
        argv0,
        resolvedPath: program && (inWorkspace(argv0) ? posix.normalize(argv0) : program.path),
        binaryDigest: program?.digest,
        scripts: unlessEmpty(yield* pinScripts(argv, locate)),
      } satisfies OracleTool
    }),
  )
})

const outcomeOf = ({ exit, stdout, stderr }: Output): Pick<OracleResult, "status" | "message"> => {
  if (exit._tag === "TimedOut") return { status: "timeout", message: "the oracle ran out of time" }
  if (Math.max(stdout.length, stderr.length) > MAX_OUTPUT_BYTES)
    return { status: "inconclusive", message: "its output is over 64 KiB" }
  if (exit._tag === "NotStarted") return { status: "blocked", message: `it could not start: ${exit.reason}` }
  if (exit._tag === "Signalled") return { status: "blocked", message: `it was killed by ${exit.signal}` }
  return exit.code === 0 ? { status: "passed" } : { status: "failed", message: stderr.toString().trim() || undefined }
}

/** Runs every oracle in a built oracle workspace, and says what it could no longer trust. */
export const runOracles = Effect.fn("runOracles")(function* (run: Run, folders: ArmFolders, armDeadline: number) {
  const { manifest, specs } = run.scenario
  const frozen = runFiles(run.folder)
  const workspace = folders.oracleWorkspace
  const configDigest = yield* makeRuntime(folders.oracleRuntime, run.config)
  const env = childEnvironment(withoutSecrets((yield* Host).env), folders.oracleRuntime)
  const box = yield* encloseTrusted(run, workspace, folders.oracleRuntime)

  const trusted: Array<Pin> = [...specs].map(([path, content]) => ({
    path: join(frozen.specs, path),
    digest: digestOf(content),
  }))
  for (const path of manifest.oracle.protected_paths)
    trusted.push({ path: join(workspace, path), digest: (yield* currentDigest(join(frozen.fixture, path))) ?? "" })
  const changedBefore = yield* firstChanged(trusted)

  const started = yield* Clock.currentTimeMillis
  const deadline = Math.min(armDeadline, started + millisOf(manifest.budget.max_oracle_wall_time))
  const tools = run.provenance.oracleTools.map((tool) => ({
    ...tool,
    resolvedPath: tool.resolvedPath && resolve(workspace, tool.resolvedPath),
  }))
  const transcript: Array<string> = []

  const runOne = Effect.fnUntraced(function* (oracle: Oracle, at: number) {
    const { argv0, resolvedPath, binaryDigest, scripts = [] } = tools[at] ?? {}
    const left = yield* millisUntil(deadline)
    if (left <= 0) return unstarted(oracle, "not_run", "the oracles' time was already spent")
    if (!resolvedPath || !binaryDigest)
      return unstarted(oracle, "blocked", `${argv0} is not an executable that can be found`)
    const pins = [
      { path: resolvedPath, digest: binaryDigest },
      ...scripts.map((pin) => ({ ...pin, path: resolve(workspace, pin.path) })),
    ]
    const changed = yield* firstChanged(pins)
    if (changed !== undefined) return unstarted(oracle, "blocked", `${changed} has changed since the run began`)

    const output = yield* box.run({
      argv: [resolvedPath, ...argvOf(oracle, frozen.specs).slice(1)],
      env,
      expose: [frozen.specs, ...pins.map(({ path }) => path).filter((path) => !path.startsWith(`${workspace}/`))],
      timeoutMs: Math.min(left, millisOf(oracle.timeout)),
      maxOutputBytes: 2 * MAX_OUTPUT_BYTES,
    })
    const { status, message } = outcomeOf(output)
    // A cut through a secret could leave a part that masking no longer knows.
    transcript[at] =
      output.truncated.stdout || output.truncated.stderr ? "" : `${output.stdout.toString()}${output.stderr.toString()}`
    return {
      id: oracle.id,
      claimIds: oracle.claim_ids,
      status,
      exitCode: output.exit._tag === "Exited" ? output.exit.code : -1,
      durationMs: Math.round(output.millis),
      message: message && maskSecrets(message, run.secrets),
    } satisfies OracleResult
  })
  const results = yield* Effect.forEach(oraclesOf(manifest), runOne)
  const millis = (yield* Clock.currentTimeMillis) - started

  const changed = changedBefore ?? (yield* firstChanged(trusted))
  return {
    results,
    tools,
    millis,
    configDigest,
    output: maskSecrets(
      results.map(({ id, status }, at) => `== ${id}: ${status}\n${transcript[at] ?? ""}`).join("\n"),
      run.secrets,
    ),
    breaches: [
      ...(changed === undefined ? [] : [`${changed}, which the oracle trusts, has changed`]),
      ...((yield* configIsIntact(folders.oracleRuntime, run.config))
        ? []
        : ["the oracle's private configuration was altered"]),
    ],
  }
}, Effect.scoped)
