import { resolve } from "node:path"
import type { Step } from "../agent/AgentReport.js"
import { isWithin } from "../files/Bundle.js"

export interface Grounds {
  /** The workspace, where relative paths start. */
  readonly root: string
  readonly home: string
  /** The agent's own folders, which may lie inside hidden ones. */
  readonly own: ReadonlyArray<string>
  readonly hidden: ReadonlyArray<string>
}

/** The fields of a tool's input that say where to look. Text that is only written somewhere is not among them. */
const targets = (input: unknown): ReadonlyArray<string> => {
  if (typeof input === "string") return [input]
  if (typeof input !== "object" || input === null) return []
  return Object.entries(input).flatMap(([field, value]) =>
    /^(content|(old|new)_string|new_source|description|prompt)$/.test(field) ? [] : targets(value),
  )
}

/** The first hidden path that a tool call named. This is all that stands guard where nothing can be hidden. */
export const trespass = (steps: ReadonlyArray<Step>, { root, home, own, hidden }: Grounds): string | undefined => {
  for (const step of steps) {
    if (step._tag !== "Tool") continue
    for (const text of targets(step.input)) {
      const spelt = text.replace(/\\ /g, " ").replace(/(?<![\w/])~(?=\/)|\$HOME\b|\$\{HOME\}/g, () => home)
      const elsewhere = own.reduce((rest, folder) => rest.replaceAll(folder, "."), spelt)
      const named = hidden.find((path) =>
        elsewhere.split(path).slice(1).some((rest) => /^($|[\s/"'`;|&)])/.test(rest)),
      )
      // A shell may have changed folder, so a climb only counts when the command also names Cortex's own folders.
      const climbed = [...elsewhere.matchAll(/(?:\.\/)?(?:\.\.\/)+[^\s"'`;|&)]*/g)]
        .map(([path]) => resolve(root, path))
        .filter((path) => /\/(snapshots|workspaces)\/|\/\.evolve(\/|$)/.test(path) && !isWithin(path, resolve(root, "../..")))
        .find((path) => hidden.some((folder) => isWithin(path, folder)))
      if ((named ?? climbed) !== undefined) return named ?? climbed
    }
  }
  return undefined
}
