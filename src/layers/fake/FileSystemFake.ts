import { basename, dirname, join, resolve } from "node:path/posix"
import { SystemError, type SystemErrorReason } from "@effect/platform/Error"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"

/** Text by path. A path that ends in a slash is a folder, and a text that starts with `#!` is executable. */
export type Files = Readonly<Record<string, string>>

interface Node {
  content: Uint8Array | Map<string, Node>
  mode: number
  /** A counter, not a time, so that the order of writes is exact. */
  written: number
}

class Refused {
  constructor(readonly reason: SystemErrorReason) {}
}

const make = (files: Files): FileSystem.FileSystem => {
  let writes = 0
  const node = (content: Node["content"], mode: number): Node => ({ content, mode, written: ++writes })
  const root = node(new Map(), 0o755)
  const refuse = (reason: SystemErrorReason): never => {
    throw new Refused(reason)
  }
  const children = ({ content }: Node) => (content instanceof Map ? content : refuse("BadResource"))
  const bytes = ({ content }: Node) => (content instanceof Map ? refuse("BadResource") : content)
  const names = (path: string) => resolve("/", path).split("/").filter(Boolean)
  const find = (path: string) => names(path).reduce<Node | undefined>((at, name) => at && children(at).get(name), root)
  const existing = (path: string) => find(path) ?? refuse("NotFound")
  const siblings = (path: string) => children(existing(dirname(path)))
  const makeFolders = (path: string) =>
    names(path).reduce(
      (at, name) => children(at).get(name) ?? children(at).set(name, node(new Map(), 0o755)).get(name)!,
      root,
    )
  const copyOf = (from: Node): Node =>
    node(
      from.content instanceof Map
        ? new Map([...from.content].map(([name, inner]) => [name, copyOf(inner)]))
        : from.content,
      from.mode,
    )
  const below = (folder: Node): Array<string> =>
    [...children(folder)].flatMap(([name, inner]) => [
      name,
      ...(inner.content instanceof Map ? below(inner).map((path) => join(name, path)) : []),
    ])

  const write = (path: string, data: Uint8Array, { flag = "w", mode = 0o644 }: FileSystem.WriteFileOptions = {}) => {
    const old = find(path)
    if (old !== undefined && flag.includes("x")) refuse("AlreadyExists")
    const before = old === undefined ? new Uint8Array() : bytes(old)
    siblings(path).set(
      basename(path),
      node(Buffer.concat(flag.startsWith("a") ? [before, data] : [data]), old?.mode ?? mode),
    )
  }

  const attempt =
    <Rest extends ReadonlyArray<unknown>, A>(method: string, body: (path: string, ...rest: Rest) => A) =>
    (path: string, ...rest: Rest) =>
      Effect.try(() => body(path, ...rest)).pipe(
        Effect.catchAll(({ error }) =>
          error instanceof Refused
            ? Effect.fail(
                new SystemError({ reason: error.reason, module: "FileSystem", method, pathOrDescriptor: path }),
              )
            : Effect.die(error),
        ),
      )

  const readFile = attempt("readFile", (path) => bytes(existing(path)))
  const remove = attempt("remove", (path, options?: FileSystem.RemoveOptions) => {
    if (find(path) === undefined) return options?.force ? undefined : refuse("NotFound")
    if (!options?.recursive) bytes(existing(path))
    siblings(path).delete(basename(path))
  })
  const copy = attempt(
    "copy",
    (from, to: string) => void children(makeFolders(dirname(to))).set(basename(to), copyOf(existing(from))),
  )
  const makeTempDirectory = (options?: FileSystem.MakeTempDirectoryOptions) =>
    Effect.sync(() => {
      const path = join(options?.directory ?? "/tmp", `${options?.prefix ?? ""}${++writes}`)
      makeFolders(path)
      return path
    })

  const stat = attempt("stat", (path): FileSystem.File.Info => {
    const { content, mode, written } = existing(path)
    const none = Option.none()
    return {
      type: content instanceof Map ? "Directory" : "File",
      size: FileSystem.Size(content instanceof Map ? 0 : content.length),
      mode,
      mtime: Option.some(new Date(written)),
      dev: 0,
      atime: none,
      birthtime: none,
      ino: none,
      nlink: none,
      uid: none,
      gid: none,
      rdev: none,
      blksize: none,
      blocks: none,
    }
  })
  const open = (path: string) =>
    Effect.map(readFile(path), (content) => {
      let position = 0
      const handle: Pick<FileSystem.File, "stat" | "seek" | "read"> = {
        stat: stat(path),
        seek: (offset, from) => Effect.sync(() => void (position = Number(offset) + (from === "start" ? 0 : position))),
        read: (buffer) =>
          Effect.sync(() => {
            const part = content.subarray(position, position + buffer.length)
            buffer.set(part)
            position += part.length
            return FileSystem.Size(part.length)
          }),
      }
      return handle as FileSystem.File
    })

  for (const [path, text] of Object.entries(files)) {
    makeFolders(path.endsWith("/") ? path : dirname(path))
    if (!path.endsWith("/")) write(path, Buffer.from(text), { mode: text.startsWith("#!") ? 0o755 : 0o644 })
  }

  return FileSystem.makeNoop({
    readFile,
    remove,
    copy,
    copyFile: copy,
    makeTempDirectory,
    makeTempDirectoryScoped: (options) =>
      Effect.acquireRelease(makeTempDirectory(options), (path) =>
        Effect.orDie(remove(path, { recursive: true, force: true })),
      ),
    access: attempt("access", (path) => void existing(path)),
    exists: attempt("exists", (path) => find(path) !== undefined),
    realPath: attempt("realPath", (path) => (existing(path), resolve("/", path))),
    readLink: attempt("readLink", (path) => (existing(path), refuse("BadResource"))),
    readFileString: (path) => Effect.map(readFile(path), (content) => new TextDecoder().decode(content)),
    stream: (path) => Stream.fromEffect(readFile(path)),
    writeFile: attempt("writeFile", write),
    writeFileString: attempt("writeFile", (path, text: string, options?: FileSystem.WriteFileOptions) =>
      write(path, Buffer.from(text), options),
    ),
    chmod: attempt("chmod", (path, mode: number) => void (existing(path).mode = mode)),
    utimes: attempt("utimes", (path) => void (existing(path).written = ++writes)),
    readDirectory: attempt("readDirectory", (path, options?: FileSystem.ReadDirectoryOptions) =>
      options?.recursive ? below(existing(path)) : [...children(existing(path)).keys()],
    ),
    makeDirectory: attempt("makeDirectory", (path, options?: FileSystem.MakeDirectoryOptions) => {
      if (!options?.recursive && siblings(path).has(basename(path))) refuse("AlreadyExists")
      children(makeFolders(path))
    }),
    rename: attempt("rename", (from, to: string) => {
      const [moved, replaced, target] = [existing(from), find(to), siblings(to)]
      if (replaced?.content instanceof Map && replaced.content.size > 0) refuse("AlreadyExists")
      siblings(from).delete(basename(from))
      target.set(basename(to), moved)
    }),
    stat,
    open,
  })
}

/** Files and folders in memory, by absolute path. It has no links, and its open handles only read. */
export const FileSystemFake = (files: Files = {}) => Layer.sync(FileSystem.FileSystem, () => make(files))
