import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Evidence, Recourse } from "../../domain/experiment/Row.js"
import type { Bundle } from "../../domain/files/Bundle.js"
import type { Refusal } from "../../domain/Refusal.js"
import type { Pin } from "../../domain/trajectory/ArmReport.js"
import type { Account, ArmStatus } from "../../domain/trajectory/LauncherResult.js"
import type { ArmFolders } from "../../domain/trajectory/layout.js"
import type { Arm } from "../../domain/trajectory/Manifest.js"
import type { LauncherRecord } from "../../domain/trajectory/Provenance.js"
import type { WorkspaceState } from "../../domain/trajectory/receipts.js"
import type { Host } from "../ports/Host.js"
import type { Trees } from "../ports/Trees.js"
import type { Workspace } from "../ports/Workspace.js"
import type { Run } from "./Run.js"

export interface Assignment {
  readonly run: Run
  readonly arm: Arm
  readonly folders: ArmFolders
  /** The request's line, without its newline. */
  readonly request: string
  readonly timeoutMs: number
}

export interface Launch {
  readonly status: ArmStatus
  readonly errors: ReadonlyArray<string>
  /** Absent unless the result is valid. */
  readonly account?: Account
  readonly state?: WorkspaceState | undefined
  readonly millis: number
  /** Not yet masked; null when it was over the manifest's limit. */
  readonly trace: string | null
  readonly evidence?: Evidence
  readonly tokens?: number | null
  /** What was spent, when the account cannot say. */
  readonly costUsd?: number | null
  /** Set when the provider failed, which says nothing about the arm. */
  readonly recourse?: Recourse | undefined
}

/** What carries out an arm: the operator's program, or one of Cortex's agent adapters. */
export interface Launcher {
  readonly record: LauncherRecord
  /** Rechecked before each arm. */
  readonly pins: ReadonlyArray<Pin>
  /** Folders of its own that arms must not read. */
  readonly hidden: ReadonlyArray<string>
  /** Laid over the fixture before the arm's first commit. */
  readonly harnessOf: (arm: Arm) => Bundle
  readonly launch: (
    assignment: Assignment,
  ) => Effect.Effect<Launch, Refusal | PlatformError, FileSystem | Host | Trees | Workspace | Scope.Scope>
}
