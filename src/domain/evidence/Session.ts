/** A transcript file of one of the user's own sessions. */
export interface Session {
  readonly agent: "claude" | "codex"
  /** A subagent's transcript has the id of the session that started it. */
  readonly id: string
  readonly file: string
  /** The working tree that it ran in: the repository or one of its linked worktrees. */
  readonly root: string
  readonly sidechain: boolean
  /** When the file last changed, in milliseconds. */
  readonly modifiedAt: number
}

/** A change that a file tool was asked to make. Paths are as the agent wrote them, usually absolute. */
export type FileEdit = { readonly path: string } & (
  | { readonly _tag: "Write"; readonly content: string }
  | { readonly _tag: "Replace"; readonly from: string; readonly to: string; readonly everywhere: boolean }
  | { readonly _tag: "Patch"; readonly hunks: string }
  | { readonly _tag: "Move"; readonly to: string }
  | { readonly _tag: "Delete" }
)

/** What a record says. Private reasoning and text that the agent's program injected are never read. */
export type Happening =
  /** A person's words: typed, or given to a headless run. */
  | { readonly _tag: "Prompt"; readonly text: string; readonly typed: boolean }
  /** A slash command, without its slash. */
  | { readonly _tag: "Command"; readonly name: string; readonly text: string }
  /** The person stopped the agent or refused a tool call. */
  | { readonly _tag: "Interruption" }
  | { readonly _tag: "Reply"; readonly text: string }
  | {
      readonly _tag: "ToolCall"
      readonly id: string
      readonly name: string
      readonly input: unknown
      /** The shell command, when it is one. */
      readonly command: string | null
      /** Where the command ran, when the call says so. */
      readonly workdir?: string
      /** The files that it reads or changes, as far as the record tells. */
      readonly paths: ReadonlyArray<string>
      readonly edits: ReadonlyArray<FileEdit>
      readonly skills: ReadonlyArray<string>
    }
  | { readonly _tag: "ToolResult"; readonly id: string; readonly output: string; readonly failed: boolean }
  /** A rule or an instruction file entered the context. */
  | { readonly _tag: "Loaded"; readonly path: string }
  /** The commit that was checked out; Claude Code abbreviates it. */
  | { readonly _tag: "Checkout"; readonly commit: string; readonly branch: string | null }

export type SessionEvent = Happening & {
  /** Counts from 1. One line can hold several events. */
  readonly line: number
  /** In milliseconds. */
  readonly at: number | null
  /** Empty when no record so far has told. */
  readonly cwd: string
  /** Whether it belongs to a subagent. */
  readonly sidechain: boolean
}

/** What a reader passed over. */
export interface Skipped {
  /** Records of a kind that says nothing about the conversation, or that is not known. */
  readonly unknown: number
  /** Lines that are not a JSON object, or are too long to read. */
  readonly malformed: number
  readonly firstMalformedLine: number | null
}

export const toolCall = (
  call: Pick<Extract<Happening, { _tag: "ToolCall" }>, "id" | "name" | "input"> &
    Partial<Extract<Happening, { _tag: "ToolCall" }>>,
): Happening => ({ _tag: "ToolCall", command: null, paths: [], edits: [], skills: [], ...call })
