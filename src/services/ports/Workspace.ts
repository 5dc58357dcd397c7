import type { PlatformError } from "@effect/platform/Error"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { Bundle } from "../../domain/files/Bundle.js"
import type { EnvironmentSettings } from "../../domain/settings/environment.js"
import type { Command, Output } from "./Process.js"

export type Isolation = "bubblewrap" | "portable"

export class WorkspaceFailed extends Schema.TaggedError<WorkspaceFailed>()("WorkspaceFailed", {
  step: Schema.Literal("isolation", "checkout", "setup", "capture"),
  detail: Schema.String,
  remedy: Schema.String,
}) {
  override get message() {
    return `Workspace ${this.step} failed: ${this.detail}`
  }
}

export interface BoxCommand extends Omit<Command, "cwd" | "env"> {
  /** Added to the box's own: PATH, locale, a private HOME and TMPDIR, and `rollout_env`. */
  readonly env?: Command["env"] | undefined
  /** Files and folders of the host that the command needs to read, such as the agent's own installation. */
  readonly expose?: ReadonlyArray<string> | undefined
}

/** A sealed, throwaway place to run commands. Paths are as those commands see them. */
export interface Box {
  readonly isolation: Isolation
  /** The working tree, where commands start. */
  readonly root: string
  /** A private folder outside the working tree. */
  readonly scratch: string
  readonly run: (command: BoxCommand) => Effect.Effect<Output>
  readonly writeScratch: (files: Bundle) => Effect.Effect<void, PlatformError>
  /** A regular file under `scratch`, by its relative path. Links are not followed. */
  readonly readScratch: (path: string) => Effect.Effect<string | undefined, PlatformError>
}

export interface Enclosure {
  readonly isolation: EnvironmentSettings["isolation"]
  /** Folders of the host that commands must not be able to read. */
  readonly hidden: ReadonlyArray<string>
  /** Folders beside the enclosed one that commands may write. */
  readonly writable?: ReadonlyArray<string>
  readonly readOnly?: boolean
  /** True when absent. Only bubblewrap can take the network away. */
  readonly network?: boolean
}

export class Workspace extends Context.Tag("cortex/Workspace")<
  Workspace,
  {
    /** What this machine can really give, found by trying it. */
    readonly isolation: (wanted: EnvironmentSettings["isolation"]) => Effect.Effect<Isolation, WorkspaceFailed>
    /** Confines commands to an existing folder, which keeps its path and receives their writes. */
    readonly enclose: (
      folder: string,
      enclosure: Enclosure,
    ) => Effect.Effect<Box, WorkspaceFailed | PlatformError, Scope.Scope>
  }
>() {}
