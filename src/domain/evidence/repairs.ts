import { isWithin } from "../files/Bundle.js"
import { checkCommandIn, showsFailure } from "./checkCommand.js"
import { isAssent, isCorrection } from "./corrections.js"
import { pathInTree } from "./paths.js"
import type { FileEdit, SessionEvent } from "./Session.js"

/** When a request was made, and what the transcript says of the commit at that time. */
export interface Moment {
  readonly at: number | null
  readonly checkout: { readonly commit: string; readonly branch: string | null } | undefined
  /** Whether the commit was recorded for this very request, and not for an earlier one. */
  readonly isFresh: boolean
}

/** A request during which a command went from failing to passing. */
export interface Repair extends Moment {
  readonly prompt: string
  readonly line: number
  /** Where the next request starts. */
  readonly endLine: number
  readonly command: string
  /** Where the command ran, relative to the working tree. */
  readonly folder: string
  /** What the agent's file tools changed up to the last passing run. Paths are relative to the working tree. */
  readonly edits: ReadonlyArray<FileEdit>
}

type Call = Extract<SessionEvent, { _tag: "ToolCall" }>

const newRequest = (prompt: string, line: number, at: number | null) => ({
  prompt,
  line,
  at,
  edits: [] as Array<FileEdit>,
  /** Counts what may have changed files. */
  changes: 0,
  failedAt: new Map<string, number>(),
  repaired: undefined as { command: string; folder: string; edits: number } | undefined,
  moment: undefined as Pick<Moment, "checkout" | "isFresh"> | undefined,
})

/** Finds at most one repair in each request. Corrections and go-aheads belong to the request before them. */
export const repairFinder = (root: string, found: (repair: Repair) => void) => {
  const calls = new Map<string, Call>()
  let request: ReturnType<typeof newRequest> | undefined
  let moment: Pick<Moment, "checkout" | "isFresh"> = { checkout: undefined, isFresh: false }

  const close = (endLine = Infinity) => {
    if (request?.repaired !== undefined) {
      const { at, edits, line, prompt, repaired } = request
      found({
        ...moment,
        ...request.moment,
        ...repaired,
        at,
        line,
        endLine,
        prompt,
        edits: edits.slice(0, repaired.edits),
      })
    }
    request = undefined
    calls.clear()
  }

  const inTree = (call: Call, edit: FileEdit): ReadonlyArray<FileEdit> => {
    const path = pathInTree(root, call.cwd, edit.path)
    if (path === undefined) return []
    if (edit._tag !== "Move") return [{ ...edit, path }]
    const to = pathInTree(root, call.cwd, edit.to)
    return [to === undefined ? { _tag: "Delete", path } : { _tag: "Move", path, to }]
  }

  const ran = (call: Call, output: string, failed: boolean) => {
    if (request === undefined) return
    const check = call.command === null ? undefined : checkCommandIn(call.command, call.cwd || root)
    if (check === undefined || !isWithin(check.folder, root)) {
      if (!failed) request.edits.push(...call.edits.flatMap((edit) => inTree(call, edit)))
      if (!failed && (call.command !== null || call.edits.length > 0)) request.changes += 1
      return
    }
    const folder = pathInTree(root, root, check.folder) ?? "."
    const command = check.command.replaceAll(`${check.folder}/`, "")
    const key = `${folder}\n${command}`
    if (failed || (check.piped && showsFailure(output))) {
      if (!request.failedAt.has(key)) request.failedAt.set(key, request.changes)
    } else if ((request.failedAt.get(key) ?? Infinity) < request.changes)
      request.repaired = { command, folder, edits: request.edits.length }
  }

  const visit = (event: SessionEvent): void => {
    if (event._tag === "Checkout") moment = { checkout: event, isFresh: true }
    else if (event._tag === "Prompt") {
      if (request !== undefined && (isAssent(event.text) || isCorrection(event.text))) return
      close(event.line)
      request = newRequest(event.text, event.line, event.at)
    } else if (event._tag === "Command") {
      // Codex names a skill inside a prompt; a slash command is a request of its own, which no task can repeat.
      if (event.line !== request?.line && !/^(compact|model|cost|context|usage)$/.test(event.name)) close(event.line)
    } else if (event._tag === "ToolCall" || event._tag === "Reply") {
      // Claude Code records the commit after the prompt, so it is taken when the agent first acts.
      if (request !== undefined) request.moment ??= moment
      moment = { ...moment, isFresh: false }
      if (event._tag === "ToolCall") calls.set(event.id, event)
    } else if (event._tag === "ToolResult") {
      const call = calls.get(event.id)
      calls.delete(event.id)
      if (call !== undefined) ran(call, event.output, event.failed)
    }
  }
  return { visit, close: () => close() }
}
