import { isWithin } from "../files/Bundle.js"

/**
 * Whether a committed path stays out of the starting tree. Cortex's own folder holds the answers, and the harness
 * comes from the arm. A link in the place of one of its folders goes too.
 */
export const isWithheld = (path: string, owns: ReadonlyArray<string>): boolean =>
  /(^|\/)\.evolve(\/|$)/.test(path) || owns.some((owned) => isWithin(path, owned) || isWithin(owned, path))
