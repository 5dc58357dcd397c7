import type { Request } from "../experiment/Policy.js"

/** The arm that every other is measured against. */
export const BASE = "base"

/** The other arm of a removal or a comparison, unless its design names one. */
export const CANDIDATE = "cand"

/** A settled rollout, as a sequential policy sees it. Null means that the agent cannot report it. */
export interface Observation extends Request {
  /** False once the retries are spent. Such a row is never evidence. */
  readonly valid: boolean
  readonly pass: boolean
  /** The change entered the context. In the base arm of a removal or swap: the outgoing item did. */
  readonly exposed: boolean | null
  /** A rule fired or a skill was invoked. In the base arm of a removal or swap: the outgoing item was. */
  readonly loaded: boolean | null
  /** For pruning in groups: the names of the items that loaded. */
  readonly loadedItems?: ReadonlyArray<string> | null | undefined
  readonly tokens: number | null
  readonly costUsd: number | null
  readonly secs: number | null
}

/** Whether the change loaded, going by exposure when loading cannot be seen. */
export const didLoad = (row: Observation): boolean | null => row.loaded ?? row.exposed

export const countPending = (pending: ReadonlyArray<Request>, task: string, arm?: string): number => {
  let found = 0
  for (const request of pending) if (request.task === task && (arm === undefined || request.arm === arm)) found++
  return found
}
