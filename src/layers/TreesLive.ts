import { createHash } from "node:crypto"
import * as fs from "node:fs"
import { SystemError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { TreeEntry } from "../domain/files/Tree.js"
import { Trees } from "../services/ports/Trees.js"

const SLICE_MS = 20

const failure = (method: string) => (cause: unknown) => {
  const { code, path, message } = cause as NodeJS.ErrnoException
  return new SystemError({
    reason: code === "ENOENT" || code === "ENOTDIR" ? "NotFound" : code === "EACCES" ? "PermissionDenied" : "Unknown",
    module: "FileSystem",
    method,
    pathOrDescriptor: path,
    description: message,
    cause,
  })
}

/** Synchronous calls are several times faster on small files. Slicing them keeps timers and Ctrl-C working. */
const inSlices = <A>(method: string, work: () => Generator<void, A>) =>
  Effect.tryPromise({
    try: async (signal) => {
      const steps = work()
      for (let pauseAt = performance.now() + SLICE_MS; ;) {
        const step = steps.next()
        if (step.done) return step.value
        if (performance.now() < pauseAt) continue
        await new Promise(setImmediate)
        if (signal.aborted) steps.throw(signal.reason)
        pauseAt = performance.now() + SLICE_MS
      }
    },
    catch: failure(method),
  })

const entryAt = (location: string, path: string): TreeEntry => {
  const info = fs.lstatSync(location)
  const kind = info.isFile() ? "file" : info.isDirectory() ? "directory" : info.isSymbolicLink() ? "link" : "special"
  return { path, kind, mode: info.mode & 0o777, size: kind === "file" ? info.size : 0 }
}

/** As Latin-1, one character is one byte, so the default order is byte order. */
const namesIn = (folder: string) =>
  fs
    .readdirSync(folder, "latin1")
    .sort()
    .map((name) => Buffer.from(name, "latin1").toString())

const openRegular = (path: string) => {
  const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK)
  if (fs.fstatSync(descriptor).isFile()) return descriptor
  fs.closeSync(descriptor)
  throw Object.assign(new Error(`${path} is not a regular file`), { path })
}

export const TreesLive = Layer.sync(Trees, () => {
  // Shared safely: it is filled and hashed within one step.
  const buffer = Buffer.allocUnsafe(2 ** 18)
  return Trees.of({
    inspect: (path) => Effect.try({ try: () => entryAt(path, path), catch: failure("inspect") }),
    walk: (root, visit) =>
      inSlices("walk", function* () {
        const waiting = namesIn(root).reverse()
        for (let path = waiting.pop(); path !== undefined; path = waiting.pop()) {
          const entry = entryAt(`${root}/${path}`, path)
          const next = visit(entry)
          if (next === "stop") return
          if (next === "continue" && entry.kind === "directory")
            for (const name of namesIn(`${root}/${path}`).reverse()) waiting.push(`${path}/${name}`)
          yield
        }
      }),
    hash: (parts) =>
      inSlices("hash", function* () {
        const hash = createHash("sha256")
        for (const part of parts) {
          if (typeof part === "string" || !("file" in part)) {
            hash.update(part)
            continue
          }
          const descriptor = openRegular(part.file)
          try {
            for (let length = fs.readSync(descriptor, buffer); length > 0; length = fs.readSync(descriptor, buffer)) {
              hash.update(buffer.subarray(0, length))
              yield
            }
          } finally {
            fs.closeSync(descriptor)
          }
        }
        return hash.digest("hex")
      }),
    copy: (from, to, entries) =>
      inSlices("copy", function* () {
        fs.mkdirSync(to, { recursive: true, mode: 0o700 })
        for (const { path, kind, mode } of entries) {
          if (kind === "directory") fs.mkdirSync(`${to}/${path}`, { recursive: true, mode: 0o700 })
          else {
            fs.copyFileSync(`${from}/${path}`, `${to}/${path}`, fs.constants.COPYFILE_FICLONE)
            fs.chmodSync(`${to}/${path}`, mode)
          }
          yield
        }
      }),
  })
})
