import { createHash } from "node:crypto"
import { join } from "node:path/posix"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { byBytes } from "../../domain/files/Bundle.js"
import type { TreeEntry } from "../../domain/files/Tree.js"
import { Trees } from "../../services/ports/Trees.js"

/** Trees of FileSystem, which has no links. */
export const TreesFake = Layer.effect(
  Trees,
  Effect.map(FileSystem, (fs) => {
    const entryAt = (location: string, path: string) =>
      Effect.map(fs.stat(location), ({ mode, size, type }): TreeEntry => ({
        path,
        kind: type === "File" ? "file" : "directory",
        mode,
        size: Number(size),
      }))
    const namesIn = (folder: string) => Effect.map(fs.readDirectory(folder), (names) => names.toSorted(byBytes))
    return Trees.of({
      inspect: (path) => entryAt(path, path),
      walk: Effect.fnUntraced(function* (root, visit) {
        const waiting = yield* namesIn(root)
        for (let path = waiting.shift(); path !== undefined; path = waiting.shift()) {
          const entry = yield* entryAt(join(root, path), path)
          const next = visit(entry)
          if (next === "stop") return
          if (next === "continue" && entry.kind === "directory")
            waiting.unshift(...(yield* namesIn(join(root, path))).map((name) => join(entry.path, name)))
        }
      }),
      hash: Effect.fnUntraced(function* (parts) {
        const hash = createHash("sha256")
        for (const part of parts)
          hash.update(typeof part !== "string" && "file" in part ? yield* fs.readFile(part.file) : part)
        return hash.digest("hex")
      }),
      copy: Effect.fnUntraced(function* (from, to, entries) {
        yield* fs.makeDirectory(to, { recursive: true })
        for (const { path, kind, mode } of entries) {
          if (kind === "directory") yield* fs.makeDirectory(join(to, path), { recursive: true })
          else yield* Effect.zipRight(fs.copyFile(join(from, path), join(to, path)), fs.chmod(join(to, path), mode))
        }
      }),
    })
  }),
)
