import { localDay } from "../cycle/dates.js"
import { type Bundle, textFile } from "../files/Bundle.js"
import { fingerprintOf } from "../files/digest.js"
import { type HiddenTests, installHidden, storeHidden } from "../mining/checkScript.js"
import { shellWord } from "../shell.js"
import { correctionText, excerpt, type FollowUp } from "./corrections.js"
import type { Repair } from "./repairs.js"
import type { Session } from "./Session.js"

interface Origin {
  /** The same in every run, and in every transcript that repeats the message. */
  readonly id: string
  readonly agent: Session["agent"]
  readonly transcript: string
  readonly line: number
  readonly date: string
}

/** One account of what fixed a task. All of it is masked. */
export interface Fix {
  /** "session", "working tree" or a commit's id. */
  readonly source: string
  readonly patch: Uint8Array
  readonly files: ReadonlyArray<string>
  readonly tests: HiddenTests
}

export interface TaskProposal extends Origin {
  readonly title: string
  readonly prompt: string
  readonly base_sha: string
  readonly command: string
  readonly folder: string
  /** Likeliest first. The first that is proven becomes the task's. */
  readonly fixes: ReadonlyArray<Fix>
}

export interface LessonProposal extends Origin {
  readonly mistake: string
  readonly correction: string
  /** The proposed task from the same request. */
  readonly task: string | null
}

/** `text` is masked already, since the id is made from it. */
export const originOf = (session: Session, kind: "t" | "l", { at, line }: Repair | FollowUp, text: string): Origin => ({
  id: kind + fingerprintOf([at ?? [session.id, line], text]).slice(0, 7),
  agent: session.agent,
  transcript: session.file,
  line,
  date: localDay(at ?? session.modifiedAt),
})

export const proposeLesson = (session: Session, followUp: FollowUp, mask: (text: string) => string) => {
  const [action, reply] = [excerpt(mask(followUp.action), 80), excerpt(mask(followUp.reply), 160)]
  const correction = correctionText(mask(followUp.text))
  const mistake = [action, reply && `said "${reply}"`].filter(Boolean).join(", then ")
  return { ...originOf(session, "l", followUp, correction), mistake, correction }
}

/** A harvested task's folder, but for task.yaml. `areas` names the path-scoped items that cover the fix. */
export const taskFilesOf = (proposal: TaskProposal, fix: Fix, areas: ReadonlyArray<string>): Bundle => {
  const hasTests = fix.tests.files.length + fix.tests.removed.length > 0
  const check = [
    "#!/usr/bin/env bash",
    "set -euo pipefail",
    ...(hasTests ? ['here=$(cd "$(dirname "$0")" && pwd)', ...installHidden(fix.tests)] : []),
    ...(proposal.folder === "." ? [] : [`cd ${shellWord(`./${proposal.folder}`)}`]),
    proposal.command,
  ]
  const notes = [
    `\`${proposal.command}\` went from failing to passing in a ${proposal.agent} session on ${proposal.date}.`,
    `area: ${areas.join(" ") || "none"}`,
  ]
  return [
    textFile("prompt.txt", `${proposal.prompt}\n`),
    textFile("check.sh", `${check.join("\n")}\n`, true),
    textFile("notes.md", `${notes.join("\n")}\n`),
    { path: "fix.patch", executable: false, content: fix.patch },
    ...storeHidden(fix.tests),
  ]
}

/** harvested.txt: one line for each proposal that was decided, as "id dismissed", "id lesson" or "id task 07". */
export const parseDecisions = (text: string): ReadonlyMap<string, string | undefined> =>
  new Map(
    text.split(/[\r\n]+/).map((line) => {
      const [id = "", , task] = line.trim().toLowerCase().split(/\s+/)
      return [id, task]
    }),
  )
