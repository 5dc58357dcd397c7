import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { ROOT_FILE } from "../contract/Contract.js"
import { fingerprintBytes, sameFingerprint } from "../fingerprint.js"
import { type Finding, findingIn, type StopReason } from "../Stop.js"
import { type Binding, bindingsOf, type Document, isInsideRef, parseDocument } from "./bindings.js"

export type Unreadable =
  "does not exist" | "is reached through a link" | "is not a file" | "is over the limit of 64 MiB"

export type Reader<E, R> = (ref: string) => Effect.Effect<Uint8Array | Unreadable, E, R>

export interface BoundFile {
  readonly content: Uint8Array
  readonly fingerprint: string
  readonly role: Binding["role"] | "contract"
  readonly document: Document | undefined
}

/** The root and every file that it binds, directly or not. */
export interface Closure {
  readonly root: string
  readonly files: ReadonlyMap<string, BoundFile>
  /** Faults that `seal` cannot mend. */
  readonly faults: ReadonlyArray<Finding>
}

const decoder = new TextDecoder()

export const textAt = (files: Closure["files"], ref: string | undefined): string =>
  decoder.decode(files.get(ref ?? "")?.content)

const missingReasons: Partial<Record<Binding["role"], StopReason>> = {
  source: "source_not_found",
  fixture: "missing_fixture",
}

interface Wanted extends Binding {
  readonly by: string
}

/** Follows references level by level, reading each file once. */
export const readClosure = <E, R>(read: Reader<E, R>, root = ROOT_FILE): Effect.Effect<Closure, E, R> =>
  Effect.gen(function* () {
    const files = new Map<string, BoundFile>()
    const faults: Array<Finding> = []
    const opened = new Set<string>()
    let level: ReadonlyArray<Wanted> = [
      { ref: root, digest: undefined, field: [], role: "chart", opens: "contract", by: root },
    ]
    while (level.length > 0) {
      const refs = [...new Set(level.map(({ ref }) => ref))].filter((ref) => isInsideRef(ref) && !files.has(ref))
      const contents = yield* Effect.forEach(refs, (ref) => read(ref), { concurrency: 32 })
      const fresh = new Map(refs.map((ref, index) => [ref, contents[index]]))
      level = level.flatMap(({ ref, role, opens, by, field }) => {
        const known = files.get(ref)
        const content = known?.content ?? fresh.get(ref) ?? "is not a plain path inside the atlas"
        if (typeof content === "string") {
          const reason = (content === "does not exist" && missingReasons[role]) || "invalid_environment"
          faults.push(findingIn(by)(reason, field.join("."), `${ref} ${content}`))
          return []
        }
        const file: BoundFile = known ?? {
          content,
          fingerprint: fingerprintBytes(content),
          role: ref === root ? "contract" : role,
          document: undefined,
        }
        files.set(ref, file)
        if (opens === undefined || opened.has(`${opens} ${ref}`)) return []
        opened.add(`${opens} ${ref}`)
        const parsed = parseDocument(opens, ref, decoder.decode(content))
        if (Either.isLeft(parsed)) {
          for (const fault of parsed.left) faults.push(fault)
          return []
        }
        files.set(ref, { ...file, document: parsed.right })
        return bindingsOf(parsed.right).map((binding) => ({ ...binding, by: ref }))
      })
    }
    return { root, files, faults }
  })

/** Every digest that is absent, or is not that of the file's bytes. */
export const brokenDigests = ({ files }: Closure): ReadonlyArray<Finding> =>
  [...files].flatMap(([file, { document }]) =>
    (document ? bindingsOf(document) : []).flatMap(({ ref, digest, field }) => {
      const actual = files.get(ref)?.fingerprint
      if (actual === undefined || sameFingerprint(digest ?? "", actual)) return []
      const detail = digest === undefined ? `${ref} is not bound by a digest` : `${ref} has changed since it was sealed`
      return [findingIn(file)("invalid_environment", field.join("."), detail)]
    }),
  )

export const inventoryOf = ({ files }: Closure) =>
  [...files]
    .map(([ref, { fingerprint, role }]) => ({ ref, sha256: fingerprint, role }))
    .sort((left, right) => (left.ref < right.ref ? -1 : 1))
