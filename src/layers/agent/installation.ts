import { basename, dirname, join, resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Fields } from "../../domain/agent/fields.js"
import { lastWords, versionIn } from "../../domain/agent/Run.js"
import { type Bundle, isWithin } from "../../domain/files/Bundle.js"
import { expandHome } from "../../domain/files/expandHome.js"
import { parseRecord } from "../../domain/files/jsonLines.js"
import type { AgentSettings } from "../../domain/settings/agent.js"
import { listFolder, readBundle, readOptional } from "../../services/files.js"
import { AgentUnavailable } from "../../services/ports/Agent.js"
import { Git } from "../../services/ports/Git.js"
import { Host } from "../../services/ports/Host.js"
import { Process, succeeded } from "../../services/ports/Process.js"

/** A program, and what a sandbox must show for it to start. */
export interface Installation {
  /** With links followed, so that an update in the middle of an experiment does not change it. */
  readonly program: string
  readonly isScript: boolean
  readonly expose: ReadonlyArray<string>
}

/** The repository that Cortex was started in, else its working folder. */
export const startingFolder = Effect.gen(function* () {
  const { cwd } = yield* Host
  return yield* Effect.orElseSucceed((yield* Git).root(cwd), () => cwd)
})

/** A path from the settings: absolute, under `~`, or relative to the repository. */
export const settingPath = Effect.fn("settingPath")(function* (path: string) {
  const { home } = yield* Host
  const expanded = expandHome(path, home)
  return expanded.startsWith("/") ? expanded : resolve(yield* startingFolder, expanded)
})

/** Asks a program on the host a question that costs nothing. */
export const ask = Effect.fn("ask")(function* (argv: ReadonlyArray<string>, folder?: string) {
  const { cwd, env } = yield* Host
  const output = yield* (yield* Process).run({ argv, cwd: folder ?? cwd, env, timeoutMs: 60_000 })
  return { answer: succeeded(output) ? output.stdout.toString().trim() : undefined, output }
})

/** A version manager's shim needs the user's home, which a workspace lacks; the program behind it does not. */
const behindShim = Effect.fn("behindShim")(function* (path: string) {
  const manager = /\/\.?(asdf|mise|nodenv|pyenv|volta)\/(?:shims|bin)\/[^/]+$/.exec(path)?.[1]
  return (manager && (yield* ask([manager, "which", basename(path)])).answer) || path
})

/** The package tree or Python environment that a file belongs to, else the file. */
export const installedWith = Effect.fn("installedWith")(function* (file: string) {
  const environment = dirname(dirname(file))
  const isPython = yield* (yield* FileSystem).exists(join(environment, "pyvenv.cfg"))
  return /^.*?\/node_modules(?=\/)/.exec(file)?.[0] ?? (isPython ? environment : file)
})

/** The shared libraries of a program from conda or Homebrew. The repository's own `lib` holds answers. */
const librariesOf = Effect.fn("librariesOf")(function* (program: string) {
  const folder = join(program, "../../lib")
  if (basename(dirname(program)) !== "bin") return []
  const names = yield* Effect.orElseSucceed(listFolder(folder), () => [])
  if (!names.some((name) => /^lib.*\.so(\.|$)/.test(name))) return []
  const repository = yield* Effect.option((yield* Git).root((yield* Host).cwd))
  return Option.exists(repository, (root) => isWithin(folder, root)) ? [] : [folder]
})

const startOf = (file: string) =>
  Effect.gen(function* () {
    const handle = yield* (yield* FileSystem).open(file)
    return new TextDecoder().decode(Option.getOrUndefined(yield* handle.readAlloc(8192)))
  }).pipe(Effect.scoped)

/** The interpreter of a script, and the programs that it hands over to, as package managers' launchers do. */
const launchedBy = Effect.fn("launchedBy")(function* (script: string, text: string) {
  const interpreter = /^#!\s*(?:\S*\/env\s+(?:-S\s+)?)?(\S+)/.exec(text)?.[1] ?? ""
  const targets = (text.match(/^\s*exec\s.*/gm) ?? [])
    .flatMap((line) => line.match(/"[^"]+"|'[^']+'|\S+/g) ?? [])
    .map((word) => word.replace(/^["']|["']$/g, "").replace("$basedir", () => dirname(script)))
    .filter((word) => word.startsWith("/"))
  return [(yield* (yield* Process).which(interpreter)) ?? [], targets].flat()
})

export const findInstallation = Effect.fn("findInstallation")(function* (
  settings: AgentSettings,
  name: string,
  remedy: string,
) {
  const fs = yield* FileSystem
  const found = yield* (yield* Process).which(name.includes("/") ? yield* settingPath(name) : name)
  if (found === undefined) {
    const problem = name.includes("/") ? `${name} is not an executable file` : `${name} is not on PATH`
    return yield* new AgentUnavailable({ agent: settings.name, problem, remedy })
  }
  const path = yield* behindShim(found)
  const real = yield* fs.realPath(path)
  // A Python environment's interpreter finds its packages through the link.
  const program = (yield* fs.exists(join(path, "../../pyvenv.cfg"))) ? path : real
  const start = yield* startOf(real)
  const isScript = start.startsWith("#!")
  const needed = yield* Effect.filter([program, ...(isScript ? yield* launchedBy(real, start) : [])], (file) =>
    Effect.match(fs.stat(file), { onFailure: () => false, onSuccess: (info) => info.type === "File" }),
  )
  const targets = yield* Effect.forEach(needed, fs.realPath)
  const installed = yield* Effect.forEach([...needed, ...targets], installedWith)
  const libraries = (yield* Effect.forEach(targets, librariesOf)).flat()
  const extra = yield* Effect.forEach(settings.expose, settingPath)
  for (const wanted of extra) {
    if (yield* fs.exists(wanted)) continue
    const problem = `agent.expose names ${wanted}, which does not exist`
    return yield* new AgentUnavailable({ agent: settings.name, problem, remedy: "Correct .evolve/config.yaml." })
  }
  return { program, isScript, expose: [...new Set([...installed, ...libraries, ...extra])] } satisfies Installation
})

export const versionOf = Effect.fn("versionOf")(function* (agent: string, { program }: Installation) {
  const { answer, output } = yield* ask([program, "--version"])
  const version = versionIn(answer ?? "")
  if (version !== undefined) return version
  return yield* new AgentUnavailable({
    agent,
    problem: `\`${program} --version\` gave no version (${lastWords(output.stderr.toString()) || "no message"})`,
    remedy: `Install ${agent} again.`,
  })
})

/** A JSON file of the agent's. Like the agent, this takes a broken one for empty. */
export const readFields = (path: string) =>
  Effect.map(readOptional(path), (text): Fields => parseRecord(text?.trim() ?? "") ?? {})

/** The user's own instructions and skills. These are often links into a dotfiles repository. */
export const readPersonal = (settings: AgentSettings, folder: string, paths: ReadonlyArray<string>) =>
  settings.personal_settings
    ? Effect.catchIf(
        readBundle(folder, paths, "/"),
        (error) => error._tag === "UnsafeLink" || error._tag === "LimitExceeded",
        ({ message, remedy }) =>
          new AgentUnavailable({ agent: settings.name, problem: message.replace(/\.$/, ""), remedy }),
      )
    : Effect.succeed<Bundle>([])
