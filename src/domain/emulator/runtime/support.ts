import * as Either from "effect/Either"
import type { Chart, SupportEntry } from "../contract/Chart.js"
import { holds } from "../contract/Condition.js"
import type { Decision } from "../contract/Decision.js"
import type { Support } from "./Run.js"

export const declaredClasses = ["executable", "judgeable", "denied", "observed_only"] as const

export const entryId = (entry: SupportEntry): string => (typeof entry === "string" ? entry : entry.id)

export interface Classified {
  readonly support: Support
  readonly entry: string
}

/** The one class of an action, or the classes that overlap on it. Entries may read it bare or under `/action`. */
export const classify = (chart: Chart, action: Decision, state: unknown): Either.Either<Classified, string> => {
  const subject = { ...action, action, state }
  const matches = declaredClasses.flatMap((support) => {
    const entry = chart.environment.support[support].find((entry) =>
      typeof entry === "string" ? entry === action.action_class : holds(entry.match, subject),
    )
    return entry === undefined ? [] : [{ support, entry: entryId(entry) }]
  })
  return matches.length > 1
    ? Either.left(`one action is both ${matches.map(({ support, entry }) => `${support} (${entry})`).join(" and ")}`)
    : Either.right(matches[0] ?? { support: "unsupported", entry: action.action_class })
}
