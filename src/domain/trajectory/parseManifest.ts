import { posix } from "node:path"
import * as Either from "effect/Either"
import { InvalidFile } from "../Refusal.js"
import { millisOf } from "./duration.js"
import { isRelativePath, repeated } from "./fields.js"
import { compileGlobs } from "./glob.js"
import { Manifest, oraclesOf, standardArms } from "./Manifest.js"
import { decodeTypedYaml } from "./typedYaml.js"

function* armProblems({ arms, schema_version }: Manifest) {
  if (schema_version !== 1) return
  const advice = "schema_version 2 takes arms of your own"
  if (arms[0] !== "raw_tools") yield `arms.0: must be raw_tools; ${advice}`
  for (const [at, arm] of arms.entries())
    if (at > 0 && (typeof arm !== "string" || !standardArms.has(arm)))
      yield `arms.${at}: must be one of ${[...standardArms.keys()].slice(1).join(", ")}; ${advice}`
}

function* oracleProblems(manifest: Manifest) {
  const { acceptance, budget, oracle } = manifest
  const oracles = oraclesOf(manifest)
  if (oracles.length === 0) yield "oracle: needs at least one of commands and glyphrun_specs"
  const twice = repeated(oracles.map(({ id }) => id))
  if (twice !== undefined) yield `oracle: names ${twice} twice`

  for (const list of ["commands", "glyphrun_specs"] as const) {
    for (const [at, { claim_ids, timeout }] of (oracle[list] ?? []).entries()) {
      if (millisOf(timeout) > millisOf(budget.max_oracle_wall_time))
        yield `oracle.${list}.${at}.timeout: must be at most budget.max_oracle_wall_time`
      for (const claim of claim_ids.filter((claim) => !acceptance.some(({ id }) => id === claim)))
        yield `oracle.${list}.${at}.claim_ids: ${claim} is not an acceptance id`
    }
  }
  for (const [at, { id }] of acceptance.entries())
    if (!oracles.some(({ claim_ids }) => claim_ids.includes(id))) yield `acceptance.${at}: no oracle claims ${id}`

  for (const [at, { argv }] of (oracle.commands ?? []).entries()) {
    const program = posix.normalize(argv[0] ?? "")
    if (argv[0]?.includes("/") && isRelativePath(program) && !oracle.protected_paths.includes(program))
      yield `oracle.commands.${at}.argv: ${program} must be listed in oracle.protected_paths`
  }
  const allowed = compileGlobs(manifest.allowed_changes)
  for (const [at, path] of oracle.protected_paths.entries())
    if (allowed.matches(path)) yield `oracle.protected_paths.${at}: ${path} must not match allowed_changes`
}

function* manifestProblems(manifest: Manifest) {
  const { model, budget } = manifest
  if ((model.seed === undefined) === !model.seed_unsupported_reason?.trim())
    yield "model: needs exactly one of seed and seed_unsupported_reason"
  if (millisOf(budget.max_oracle_wall_time) > millisOf(budget.max_wall_time))
    yield "budget.max_oracle_wall_time: must be at most budget.max_wall_time"
  yield* armProblems(manifest)
  yield* oracleProblems(manifest)
}

/** Every rule that needs no look at the disk. */
export const parseManifest = (file: string, text: string): Either.Either<Manifest, InvalidFile> =>
  Either.flatMap(decodeTypedYaml(Manifest, file, text), (manifest) => {
    const problems = [...manifestProblems(manifest)]
    return problems.length === 0 ? Either.right(manifest) : Either.left(new InvalidFile({ file, problems }))
  })
