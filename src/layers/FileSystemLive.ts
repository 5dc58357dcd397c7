import * as node from "node:fs"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { BadArgument, type PlatformError, SystemError } from "@effect/platform/Error"
import { type File, FileSystem, Size } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"

const SMALL_FILE_BYTES = 2 ** 18

/** A missing file is common, and is answered at once. The platform's own call takes all else that the quick one declines or fails at. */
const quickly = <A>(
  method: string,
  path: string,
  quick: () => A | undefined,
  otherwise: () => Effect.Effect<A, PlatformError>,
): Effect.Effect<A, PlatformError> =>
  Effect.suspend(() => {
    try {
      const value = quick()
      return value === undefined ? otherwise() : Effect.succeed(value)
    } catch (cause) {
      const { code, message: description, syscall } = cause as NodeJS.ErrnoException
      if (code !== "ENOENT") return otherwise()
      const facts = { method, pathOrDescriptor: path, syscall, description, cause }
      return Effect.fail(new SystemError({ reason: "NotFound", module: "FileSystem", ...facts }))
    }
  })

const plainInfo = (stats: node.Stats): File.Info | undefined =>
  stats.isFile() || stats.isDirectory()
    ? {
        type: stats.isFile() ? "File" : "Directory",
        mtime: Option.some(stats.mtime),
        atime: Option.some(stats.atime),
        birthtime: Option.some(stats.birthtime),
        dev: stats.dev,
        rdev: Option.some(stats.rdev),
        ino: Option.some(stats.ino),
        mode: stats.mode,
        nlink: Option.some(stats.nlink),
        uid: Option.some(stats.uid),
        gid: Option.some(stats.gid),
        size: Size(stats.size),
        blksize: Option.some(Size(stats.blksize)),
        blocks: Option.some(stats.blocks),
      }
    : undefined

const smallFile = (path: string): Uint8Array | undefined => {
  const stats = node.statSync(path, { throwIfNoEntry: false })
  return stats === undefined || (stats.isFile() && stats.size <= SMALL_FILE_BYTES) ? node.readFileSync(path) : undefined
}

/** Not far above this, V8 cannot hold the text, which the platform reports as a wrong encoding. */
const MAX_TEXT_BYTES = 256 * 2 ** 20

const isTooLong = (path: string) =>
  node.existsSync(path) && (node.statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_TEXT_BYTES

const tooLong = (path: string) =>
  Effect.fail(
    new BadArgument({
      module: "FileSystem",
      method: "readFileString",
      description: `${path} is over the limit of 256 MiB for a text file.`,
    }),
  )

/** The platform's file system with small reads made synchronous: their thread hops cost more than their work. */
export const FileSystemLive = Layer.effect(
  FileSystem,
  Effect.map(FileSystem, (fs) =>
    FileSystem.of({
      ...fs,
      access: (path, options) =>
        quickly<unknown>(
          "access",
          path,
          () => (options === undefined ? (node.accessSync(path), true) : undefined),
          () => fs.access(path, options),
        ).pipe(Effect.asVoid),
      readLink: (path) =>
        quickly(
          "readLink",
          path,
          () => node.readlinkSync(path),
          () => fs.readLink(path),
        ),
      realPath: (path) =>
        quickly(
          "realPath",
          path,
          () => node.realpathSync.native(path),
          () => fs.realPath(path),
        ),
      stat: (path) =>
        quickly(
          "stat",
          path,
          () => plainInfo(node.statSync(path)),
          () => fs.stat(path),
        ),
      readFile: (path) =>
        quickly(
          "readFile",
          path,
          () => smallFile(path),
          () => fs.readFile(path),
        ),
      readFileString: (path, encoding) =>
        quickly(
          "readFile",
          path,
          () => {
            const bytes = smallFile(path)
            return bytes && new TextDecoder(encoding).decode(bytes)
          },
          () => (isTooLong(path) ? tooLong(path) : fs.readFileString(path, encoding)),
        ),
      readDirectory: (path, options) =>
        quickly(
          "readDirectory",
          path,
          () => (options?.recursive ? undefined : node.readdirSync(path)),
          () => fs.readDirectory(path, options),
        ),
    }),
  ),
).pipe(Layer.provide(NodeFileSystem.layer))
