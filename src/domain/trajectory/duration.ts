import * as Option from "effect/Option"

const SECOND = 1e9
const MINUTE = 60 * SECOND
const HOUR = 60 * MINUTE
const units: Readonly<Record<string, number>> = {
  ns: 1,
  us: 1e3,
  µs: 1e3,
  μs: 1e3,
  ms: 1e6,
  s: SECOND,
  m: MINUTE,
  h: HOUR,
}
const term = String.raw`(\d+(?:\.\d*)?|\.\d+)(${Object.keys(units).join("|")})`

export const DURATION = new RegExp(`^[+-]?(0|(${term})+)$`)

/** Nanoseconds in text such as `90s` or `1h30m`. */
export const parseDuration = (text: string): Option.Option<number> => {
  if (!DURATION.test(text)) return Option.none()
  let total = 0
  for (const [, amount, unit = ""] of text.matchAll(new RegExp(term, "g")))
    total += Math.round(Number(amount) * (units[unit] ?? 0))
  return Option.some(text.startsWith("-") ? -total : total)
}

const decimal = (nanos: number, unit: number) => (nanos / unit).toFixed(9).replace(/\.?0+$/, "")

/** The one spelling of a positive duration that digests cover: `20m0s`, `1.5s`, `500ms`. */
export const formatDuration = (nanos: number): string => {
  if (nanos < 1e3) return `${nanos}ns`
  if (nanos < 1e6) return `${decimal(nanos, 1e3)}µs`
  if (nanos < SECOND) return `${decimal(nanos, 1e6)}ms`
  const hours = nanos >= HOUR ? `${Math.floor(nanos / HOUR)}h` : ""
  const minutes = nanos >= MINUTE ? `${Math.floor((nanos % HOUR) / MINUTE)}m` : ""
  return `${hours}${minutes}${decimal(nanos % MINUTE, SECOND)}s`
}

/** Of a duration that has been validated. */
export const millisOf = (duration: string): number => Option.getOrThrow(parseDuration(duration)) / 1e6
