import { dirname, join, resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { TreeEntry } from "../../domain/files/Tree.js"
import { InvalidFile } from "../../domain/Refusal.js"
import { sameModes, withGitModes } from "../../domain/trajectory/changes.js"
import { armNames, type Manifest } from "../../domain/trajectory/Manifest.js"
import { parseManifest } from "../../domain/trajectory/parseManifest.js"
import { ifMissing } from "../files.js"
import { Host } from "../ports/Host.js"
import { digestEntries, listFixture } from "./fixture.js"
import { readSmallFile } from "./smallFile.js"

/** A manifest that holds, with all that it refers to. */
export interface Scenario {
  readonly file: string
  readonly manifest: Manifest
  readonly fixture: string
  /** With the modes that the digest pins. */
  readonly entries: ReadonlyArray<TreeEntry>
  /** Glyphrun specs by their path in the manifest. */
  readonly specs: ReadonlyMap<string, Uint8Array>
}

/** Checks a manifest and its files. It runs nothing and writes nothing. */
export const openScenario = Effect.fn("openScenario")(function* (path: string) {
  const fs = yield* FileSystem
  const file = yield* fs.realPath(resolve((yield* Host).cwd, path))
  const manifest = yield* parseManifest(path, new TextDecoder().decode(yield* readSmallFile(file, 1024)))
  const invalid = (...problems: ReadonlyArray<string>) => new InvalidFile({ file: path, problems })

  /** Reads what a field names, blaming the field for any fault. */
  const follow = <A, R>(
    field: string,
    relative: string,
    read: (path: string) => Effect.Effect<A, { message: string }, R>,
  ) =>
    Effect.gen(function* () {
      const target = join(dirname(file), relative)
      const real = yield* fs.realPath(target).pipe(ifMissing(undefined))
      if (real === undefined) return yield* Effect.fail({ message: `${relative} does not exist` })
      if (real !== target) return yield* Effect.fail({ message: `${relative} must not pass through a symbolic link` })
      return yield* read(target)
    }).pipe(Effect.mapError(({ message }) => invalid(`${field}: ${message}`)))

  const specs = yield* Effect.forEach(manifest.oracle.glyphrun_specs ?? [], (spec, at) =>
    follow(`oracle.glyphrun_specs.${at}.path`, spec.path, (target) => readSmallFile(target, 1024)).pipe(
      Effect.map((content) => [spec.path, content] as const),
    ),
  )
  const fixture = join(dirname(file), manifest.repository.fixture)
  const found = yield* follow("repository.fixture", manifest.repository.fixture, listFixture)
  const files = new Set(found.flatMap((entry) => (entry.kind === "file" ? [entry.path] : [])))
  const absent = manifest.oracle.protected_paths.flatMap((name, at) =>
    files.has(name) ? [] : [`oracle.protected_paths.${at}: ${name} is not a file of the fixture`],
  )
  if (absent.length > 0) return yield* invalid(...absent)

  // A clone's umask is no change to the fixture, so the modes that git keeps may stand for the real ones.
  const kept = withGitModes(found)
  let digest = ""
  for (const entries of sameModes(found, kept) ? [found] : [found, kept]) {
    digest = yield* digestEntries(fixture, entries)
    if (digest === manifest.repository.digest)
      return { file, manifest, fixture, entries, specs: new Map(specs) } as Scenario
  }
  return yield* invalid(`repository.digest: must equal the fixture's tree digest, which is ${digest}`)
})

export const validateScenario = (path: string) =>
  Effect.map(openScenario(path), ({ manifest }) => ({
    arms: armNames(manifest),
    ok: true,
    repositoryDigest: manifest.repository.digest,
    scenarioId: manifest.id,
    schemaVersion: manifest.schema_version,
  }))
