import { dirname, resolve } from "node:path"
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

/** A shell may have changed folder, so a path that climbs into the sandbox root counts only where it names a real part. */
const sandboxPart = /^\/(snapshots(\/|$)|workspaces\/(\*|[^/]+\/(box-|\*)))/

const reach = (text: string, { root, home, own, hidden }: Grounds): string | undefined => {
  const spelt = text.replaceAll("\\ ", " ").replace(/(?<![\w/])~(?=\/)|\$HOME\b|\$\{HOME\}/g, () => home)
  const elsewhere = own.reduce((rest, folder) => rest.replaceAll(folder, "."), spelt)
  const isNamed = (path: string) =>
    elsewhere
      .split(path)
      .slice(1)
      .some((rest) => /^($|[\s/"'`;|&)])/.test(rest))
  const isOffLimits = (path: string) =>
    hidden.some(
      (folder) => isWithin(path, folder) && (!isWithin(root, folder) || sandboxPart.test(path.slice(folder.length))),
    )
  return (
    hidden.find(isNamed) ??
    (elsewhere.match(/\.\.\/[^\s"'`;|&)]*/g) ?? [])
      .map((path) => resolve(root, path))
      .find((path) => !isWithin(path, dirname(root)) && isOffLimits(path))
  )
}

/** The first hidden path that a tool call named. This is all that stands guard where nothing can be hidden. */
export const trespass = (steps: ReadonlyArray<Step>, grounds: Grounds): string | undefined =>
  steps
    .flatMap((step) => (step._tag === "Tool" ? targets(step.input) : []))
    .map((text) => reach(text, grounds))
    .find((path) => path !== undefined)
