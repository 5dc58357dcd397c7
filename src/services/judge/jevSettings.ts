import { isAbsolute, join, resolve } from "node:path"
import { parseEnv } from "node:util"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { parseYaml } from "../../domain/files/yaml.js"
import { resolveJev, type VariableSource } from "../../domain/judge/resolveJev.js"
import type { Project } from "../../domain/Project.js"
import { Git } from "../ports/Git.js"
import { Host } from "../ports/Host.js"

/** A `.env` may well be a folder, such as a Python environment. */
const readText = (path: string) =>
  Effect.flatMap(FileSystem, (fs) => fs.readFileString(path)).pipe(Effect.orElseSucceed(() => ""))

/** Line by line, because Node's parser loses the variable after a line of spaces. */
const readVariables = (path: string) =>
  Effect.map(readText(path), (text): NodeJS.Dict<string> =>
    Object.assign(
      {},
      ...(text.match(/^[ \t]*(export +)?JEV_\w+[ \t]*=.*/gm) ?? []).map((line) => parseEnv(`${line.trim()}\n`)),
    ),
  )

/** Jev's effective settings with their sources, and whether it can be asked. Reads files only, and never fails. */
export const jevSettings = Effect.fn("jevSettings")(function* (project: Project) {
  const { cwd, env, home } = yield* Host
  const configHome = isAbsolute(env.XDG_CONFIG_HOME ?? "") ? (env.XDG_CONFIG_HOME ?? "") : join(home, ".config")
  const personalFile = resolve(cwd, env.JEV_ENV_FILE || join(env.CORTEX_HOME || join(configHome, "cortex"), ".env"))
  const localFile = join(project.root, ".env")

  const sources: Array<VariableSource> = [{ name: "environment", personal: true, variables: env }]
  if (personalFile !== localFile)
    sources.push({ name: personalFile, personal: true, variables: yield* readVariables(personalFile) })

  // A committed .env is someone else's, and could send this user's sessions to a host of theirs.
  const variables = yield* readVariables(localFile)
  const committed =
    Object.keys(variables).length > 0 &&
    (yield* (yield* Git).run(project.root, ["ls-files", "--", ":(icase).env"]).pipe(
      Effect.map(({ stdout }) => stdout.length > 0),
      Effect.orElseSucceed(() => true),
    ))
  if (!committed) sources.push({ name: ".env", personal: false, variables })

  const written = Either.getOrUndefined(parseYaml(project.paths.config, yield* readText(project.paths.config)))
  const jev = resolveJev(project.settings.jev, Predicate.isRecord(written) ? written.jev : undefined, sources)
  return {
    ...jev,
    warnings: [...jev.warnings, ...(committed ? ["git tracks .env, so its JEV_ settings are ignored"] : [])],
    enabled: jev.settings.enabled,
    /** Why the judge cannot be asked; null when it can. */
    unavailable: Either.isLeft(jev.access) ? jev.access.left : null,
    personalFile,
  }
})
