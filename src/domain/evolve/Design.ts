import type { AdditionDesign, ComparisonDesign, GroupPruneDesign, RemovalDesign } from "../sequential/index.js"
import type { Header } from "./Header.js"

/** A sequential policy with its frozen inputs, as the start record holds it. */
export type Design =
  | ({ readonly policy: "addition" } & AdditionDesign)
  | ({ readonly policy: "removal" } & RemovalDesign)
  | ({ readonly policy: "comparison" } & ComparisonDesign)
  | ({ readonly policy: "group" } & GroupPruneDesign)

/** Absent for a fixed design. */
export const designOf = (header: Header): Design | undefined => header.design as Design | undefined

const DEFAULT_HORIZON = 60

/**
 * The rollouts within which an evaluation aims to decide one candidate. A cap in the settings is a ceiling, not a
 * target, so it counts only as far as there are more tasks to guard; a cap `asked` for counts in full.
 */
export const horizonFor = (cap: number, tasks: number, asked = false): number =>
  Math.max(DEFAULT_HORIZON, Math.floor(asked ? cap : Math.min(cap, 3 * tasks)))

/** A lone candidate has the arm `cand`, as in a sweep. */
export const armOf = (candidate: string, among: number): string => (among === 1 ? "cand" : `cand:${candidate}`)

export const candidateOf = (header: Header, arm: string): string =>
  arm.startsWith("cand:") ? arm.slice("cand:".length) : header.candidate
