import type { SessionEvent } from "./Session.js"

const OPENING =
  /^(no(?! (problem|worries|rush|need|thanks|more|further))|nope|wrong|stop|wait|don't|do not|never(?! ?mind)|undo|revert|not like|not what)\b/
const PHRASES = new RegExp(
  [
    "you (forgot|missed|broke|ignored|skipped|never|didn't|did not|haven't|have not|shouldn't|should not|should have|were supposed)",
    "(that's|that is|this is|it's|it is) (not (right|correct|what|how|the way)|wrong|incorrect)",
    "still (fail\\w*|broken|red|wrong|crash\\w*|(does|do|is)(n't| not))",
    "we (never|always|don't|do not)",
    "i (said|told you|asked (you|for)|didn't ask|did not ask)",
    "why did you",
    "(please|but) (don't|do not|never|stop)",
  ].join("|"),
)

/** Whether a follow-up reads as putting the agent right. It goes by English phrases, so a person has the last word. */
export const isCorrection = (text: string): boolean => {
  const start = text.trim().slice(0, 600).toLowerCase().replaceAll("’", "'").replace(/\s+/g, " ")
  return !/^(no|nope)\W*$/.test(start) && (OPENING.test(start) || PHRASES.test(start))
}

/** Whether a message only lets the agent go on, and so cannot be a task's prompt. */
export const isAssent = (text: string): boolean =>
  text.length < 60 &&
  /^(\W|y(es|ep)?\b|no\b|ok(ay)?|sure|go( ahead| on)?|do it|continue|proceed|please|thanks|thank you|try again)*$/i.test(
    text,
  )

/** A message of the person's that follows work of the agent's. */
export interface FollowUp {
  readonly line: number
  readonly at: number | null
  readonly text: string
  /** The agent's last words before it. */
  readonly reply: string
  /** The last tool call before it, in a few words. */
  readonly action: string
  readonly corrects: boolean
}

const describeCall = ({ command, edits, name, paths }: Extract<SessionEvent, { _tag: "ToolCall" }>): string => {
  if (command !== null) return `ran ${command}`
  return edits.length > 0 ? `edited ${paths.map((path) => path.split("/").at(-1)).join(", ")}` : `used ${name}`
}

export const followUpFinder = (found: (followUp: FollowUp) => void) => {
  let [reply, action, interrupted] = ["", "", false]
  return (event: SessionEvent): void => {
    if (event.sidechain) return
    if (event._tag === "Reply") reply = event.text
    else if (event._tag === "ToolCall") action = describeCall(event)
    else if (event._tag === "Interruption") interrupted = true
    else if (event._tag === "Prompt") {
      const { at, line, text } = event
      // "No, the second one" answers a question.
      const answers = reply.trimEnd().endsWith("?") && action === ""
      const corrects = !isAssent(text) && (interrupted || (!answers && isCorrection(text)))
      if (reply !== "" || action !== "") found({ line, at, text, reply, action, corrects })
      ;[reply, action, interrupted] = ["", "", false]
    }
  }
}

/** One line of at most `most` characters. Mask first: a secret that is cut in two loses its shape. */
export const excerpt = (text: string, most: number): string => {
  const letters = [
    ...text
      .slice(0, most * 8)
      .replace(/\s+/g, " ")
      .trim(),
  ]
  return letters.length <= most ? letters.join("") : `${letters.slice(0, most - 1).join("")}…`
}

/** A correction's words as lessons.md holds them. */
export const correctionText = (masked: string): string => excerpt(masked, 400)
