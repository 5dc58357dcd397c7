import type { PlatformError } from "@effect/platform/Error"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { Harness } from "../../domain/experiment/Harness.js"
import type { Bundle } from "../../domain/files/Bundle.js"
import type { Refusal } from "../../domain/Refusal.js"
import type { EnvironmentSettings } from "../../domain/settings/environment.js"
import type { Change } from "../../domain/workspace/Change.js"
import type { Command, Output } from "./Process.js"

export type Isolation = "bubblewrap" | "portable"

export class WorkspaceFailed extends Schema.TaggedError<WorkspaceFailed>()("WorkspaceFailed", {
  step: Schema.Literal("isolation", "storage", "checkout", "setup", "start", "capture"),
  detail: Schema.String,
  remedy: Schema.String,
}) {
  override get message() {
    return `Workspace ${this.step} failed: ${this.detail}`
  }
}

export interface BoxCommand extends Omit<Command, "cwd" | "env" | "supervisors" | "briefing"> {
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
  /** Paths of the host that commands must not be able to read. A deeper path that is asked for still shows. */
  readonly hidden: ReadonlyArray<string>
  /** Folders beside the enclosed one that commands may write. */
  readonly writable?: ReadonlyArray<string>
  readonly readOnly?: boolean
  /** True when absent. Only bubblewrap can take the network away. */
  readonly network?: boolean
  /** For trusted commands: all but `hidden` stays as on the host, and a command's `env` is its whole environment. */
  readonly transparent?: boolean
}

/** All that decides what a rollout starts from. */
export interface Start {
  /** A working tree or a bare repository. It is only read. */
  readonly repository: string
  readonly commit: string
  readonly harness: Harness
  readonly environment: EnvironmentSettings
  /** Folders beyond the repository that commands must not read. */
  readonly hidden: ReadonlyArray<string>
}

/** An agent's workspace: a one-commit repository of its own. */
export interface View extends Box {
  /** Paths of the host that are not for the agent. Only bubblewrap enforces that. */
  readonly hidden: ReadonlyArray<string>
  /**
   * How the files differ from the starting tree, whether committed or not. Ignored files and installed dependencies
   * are left out, unless `wanted` names them. Fails with step "capture" when they are too large to carry.
   */
  readonly changes: (wanted: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<Change>, WorkspaceFailed>
}

/** A starting tree with its dependencies and a harness. It never changes. */
export interface Snapshot {
  readonly open: Effect.Effect<View, WorkspaceFailed, Scope.Scope>
  /** Another copy, with the changes made, in which the real commit resolves. */
  readonly openForGrading: (changes: ReadonlyArray<Change>) => Effect.Effect<Box, WorkspaceFailed, Scope.Scope>
}

export interface Cleaned {
  readonly snapshots: number
  readonly workspaces: number
  /** Of the removed snapshots. */
  readonly bytes: number
  /** Snapshots and workspaces that a running command still needs. */
  readonly inUse: number
}

export class Workspace extends Context.Tag("cortex/Workspace")<
  Workspace,
  {
    /** What this machine can really give, found by trying it. */
    readonly isolation: (
      wanted: EnvironmentSettings["isolation"],
      sandboxRoot?: string,
    ) => Effect.Effect<Isolation, WorkspaceFailed>
    /** Confines commands to an existing folder, which keeps its path and receives their writes. */
    readonly enclose: (
      folder: string,
      enclosure: Enclosure,
    ) => Effect.Effect<Box, WorkspaceFailed | PlatformError, Scope.Scope>
    /** Builds the snapshot unless it is cached, and keeps it from eviction until the scope closes. */
    readonly prepare: (start: Start) => Effect.Effect<Snapshot, Refusal, Scope.Scope>
    /** Removes every snapshot and workspace that no running command holds. */
    readonly clean: (sandboxRoot: string) => Effect.Effect<Cleaned, WorkspaceFailed>
  }
>() {}
