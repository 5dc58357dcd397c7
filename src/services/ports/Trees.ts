import type { PlatformError } from "@effect/platform/Error"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { TreeEntry } from "../../domain/files/Tree.js"

/** Literal text or bytes, or the content of a regular file. */
export type Hashed = string | Uint8Array | { readonly file: string }

/** Large trees and files. FileSystem cannot look at a link itself, and costs several thread hops for each file. */
export class Trees extends Context.Tag("cortex/Trees")<
  Trees,
  {
    /** What is at a path, without following a link there. */
    readonly inspect: (path: string) => Effect.Effect<TreeEntry, PlatformError>
    /** Depth first, each folder's names in byte order. `visit` decides whether to enter a folder, or to end the walk. */
    readonly walk: (
      root: string,
      visit: (entry: TreeEntry) => "continue" | "skip" | "stop",
    ) => Effect.Effect<void, PlatformError>
    /** One SHA-256, in hex, over the parts in order. Files are streamed; links and special files are errors. */
    readonly hash: (parts: Iterable<Hashed>) => Effect.Effect<string, PlatformError>
    /** Copies folders and regular files, parents first. Each file gets its entry's mode, whatever the umask. */
    readonly copy: (from: string, to: string, entries: Iterable<TreeEntry>) => Effect.Effect<void, PlatformError>
  }
>() {}
