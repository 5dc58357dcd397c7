const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]

const calendarDay = (year: number, month: number, day: number): ReadonlyArray<string> => {
  const date = new Date(Date.UTC(year < 100 ? 2000 + year : year, month - 1, day))
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? [date.toISOString().slice(0, 10)] : []
}

/** Every day, as YYYY-MM-DD, that a typed date can mean: none when it is no date, two for 01/02/2026. */
export const readingsOfDate = (typed: string): ReadonlyArray<string> => {
  const text = typed.toLowerCase().replace(/(?:t|\s)\d{1,2}:\d\d.*$/, "")
  const compact = /^(\d{4})(\d\d)(\d\d)$/.exec(text)
  const numbers = compact?.slice(1) ?? text.match(/\d+/g) ?? []
  const [first = 0, second = 0, third = 0] = numbers.map(Number)
  const yearFirst = numbers[0]?.length === 4
  const month = MONTHS.findIndex((name) => new RegExp(`(?<![a-z])${name}`).test(text)) + 1
  if (month > 0 && numbers.length === 2)
    return yearFirst ? calendarDay(first, month, second) : calendarDay(second, month, first)
  if (month > 0 || numbers.length !== 3) return []
  if (yearFirst) return calendarDay(first, second, third)
  return [...new Set([...calendarDay(third, second, first), ...calendarDay(third, first, second)])]
}

/** The day on the user's own calendar. */
export const localDay = (millis: number): string =>
  new Date(millis - new Date(millis).getTimezoneOffset() * 60_000).toISOString().slice(0, 10)

/** UTC, to the second. */
export const instant = (millis: number): string => new Date(millis).toISOString().replace(/\.\d+Z$/, "Z")

/** For file names. */
export const stamp = (millis: number): string => instant(millis).replace(/[-:Z]/g, "")
