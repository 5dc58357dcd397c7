import type { Lesson } from "../cycle/lessons.js"
import { findText } from "../files/Bundle.js"
import type { Task } from "../tasks/Task.js"

/** The names on the `area:` line of a task's notes.md. */
export const areasOf = (task: Pick<Task, "files">): ReadonlyArray<string> => {
  const line = /^[-*_> \t]*area[*_ \t]*:(.*)/im.exec(findText(task.files, "notes.md") ?? "")?.[1] ?? ""
  const names =
    line
      .replace(/\(.*/, "")
      .toLowerCase()
      .match(/[^\s,;`*]+/g) ?? []
  return /^(none|no|-)$/.test(names[0] ?? "") ? [] : names
}

/** One lesson or piece of a transcript, with the themes that it shows. */
export interface Sighting {
  readonly themes: ReadonlyArray<string>
  /** Absent for a piece of a transcript. */
  readonly lesson?: Lesson | undefined
}

/** Without a judge: a lesson belongs to the areas of its tasks, else with those that repeat its correction. */
export const sightingsByArea = (
  lessons: ReadonlyArray<Lesson>,
  tasks: ReadonlyArray<Task>,
): ReadonlyArray<Sighting> => {
  const areas = new Map(tasks.map((task) => [task.id.padStart(2, "0"), areasOf(task)]))
  const wording = ({ correction }: Lesson) => (correction.toLowerCase().match(/[\p{L}\p{N}']+/gu) ?? []).join(" ")
  const repeats = new Map<string, number>()
  for (const words of lessons.map(wording)) repeats.set(words, (repeats.get(words) ?? 0) + 1)
  return lessons.map((lesson) => {
    const themes = [...new Set(lesson.tasks.flatMap((id) => areas.get(id) ?? []))]
    const words = wording(lesson)
    const isRepeat = words !== "" && (repeats.get(words) ?? 0) > 1
    return { lesson, themes: themes.length === 0 && isRepeat ? [`"${words}"`] : themes }
  })
}

/** Most frequent first. "new" gathers unrelated problems, so it never clears the threshold. */
export const countThemes = (sightings: ReadonlyArray<Sighting>, threshold: number) => {
  const groups = new Map<string, Array<Sighting>>()
  for (const sighting of sightings)
    for (const theme of sighting.themes) (groups.get(theme) ?? groups.set(theme, []).get(theme))?.push(sighting)
  return [...groups]
    .map(([theme, group]) => {
      const lessons = group.flatMap(({ lesson }) => lesson ?? [])
      return {
        theme,
        count: group.length,
        lessons: lessons.length,
        transcripts: group.length - lessons.length,
        tasks: [...new Set(lessons.flatMap((lesson) => lesson.tasks))].toSorted(),
        clears: theme !== "new" && group.length >= threshold,
      }
    })
    .toSorted((left, right) => right.count - left.count || (left.theme < right.theme ? -1 : 1))
}
