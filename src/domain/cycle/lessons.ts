import { readingsOfDate } from "./dates.js"

/** One correction that the user made: a line of lessons.md. */
export interface Lesson {
  /** Counts from 1. */
  readonly line: number
  /** YYYY-MM-DD, or null when the spelling could mean two days. */
  readonly date: string | null
  /** Ids of the tasks that it came from, padded to two digits. */
  readonly tasks: ReadonlyArray<string>
  /** What the agent did. */
  readonly mistake: string
  /** What it should have done; may be empty. */
  readonly correction: string
}

export interface Lessons {
  readonly lessons: ReadonlyArray<Lesson>
  /** One sentence for each line that was skipped or only partly understood. */
  readonly problems: ReadonlyArray<string>
}

export const LESSON_FORM = "date | task NN or no task | what the agent did | what it should have done"

const BULLET = /^[-*+•>]\s*(?:\[[ x]\]\s+)?/i

/** "1. " may number a list, or start a date. */
const daysOf = (cell: string): ReadonlyArray<string> => {
  const days = readingsOfDate(cell)
  return days.length > 0 ? days : readingsOfDate(cell.replace(/^\d+[.)]\s+/, ""))
}

const cellsOf = (line: string): ReadonlyArray<string> =>
  line
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.replaceAll("\\|", "|").replace(/\s+/g, " ").trim())

const tasksOf = (cell: string): ReadonlyArray<string> | undefined => {
  if (/^(no[ -]?tasks?|none|n\/a|[-–—]*)$/i.test(cell)) return []
  const ids = cell.replace(/tasks?|\band\b|[#:,;&+]/gi, " ").match(/\S+/g) ?? []
  return ids.length > 0 && ids.every((id) => /^\d[\w-]*$/.test(id)) ? ids.map((id) => id.padStart(2, "0")) : undefined
}

/** Headings, comments, rules and a table's header hold no lesson, and are no fault either. */
const isDecoration = (line: string): boolean => /^(#|```|[-=*_|: ]*$|\|?\s*date\s*\|)/i.test(line)

export const parseLessons = (text: string): Lessons => {
  const lessons: Array<Lesson> = []
  const problems: Array<string> = []
  // Within a lesson, the marks of a comment are only text.
  const visible = text.replace(/^[^|\r\n<]*<!--(?:(?!<!--)[^])*?-->/gm, (comment) => comment.replace(/[^\r\n]/g, ""))
  for (const [index, typed] of visible.split(/\r\n|\r|\n/).entries()) {
    if (isDecoration(typed.trim())) continue
    const complain = (problem: string) => problems.push(`lessons.md line ${index + 1}: ${problem}`)
    const [when = "", source = "", mistake = "", ...rest] = cellsOf(typed.trim().replace(BULLET, ""))
    const days = daysOf(when.replace(/[*`_]/g, ""))
    const tasks = tasksOf(source.replace(/[*`]/g, ""))
    if (mistake === "") complain(`skipped, since it is not "${LESSON_FORM}"`)
    else if (days.length === 0) complain(`skipped, since "${when}" is not a date; write YYYY-MM-DD`)
    else if (tasks === undefined) complain(`skipped, since "${source}" is neither "task NN" nor "no task"`)
    else {
      if (days.length > 1) complain(`"${when}" could be ${days.join(" or ")}, so its date is unknown; write YYYY-MM-DD`)
      const date = days.length === 1 ? (days[0] ?? null) : null
      lessons.push({ line: index + 1, date, tasks, mistake, correction: rest.join(" | ") })
    }
  }
  return { lessons, problems }
}

const asCell = (text: string): string => text.replace(/\s+/g, " ").trim().replaceAll("|", "\\|")

export const formatLesson = ({ date, tasks, mistake, correction }: Omit<Lesson, "line">): string =>
  [date ?? "undated", tasks.length === 0 ? "no task" : `task ${tasks.join(" ")}`, asCell(mistake), asCell(correction)]
    .join(" | ")
    .trimEnd()
