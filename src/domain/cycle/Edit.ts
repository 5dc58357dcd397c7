import type { Bundle } from "../files/Bundle.js"

/** One part of a change to the repository. Paths are absolute. */
export type Edit =
  /** A new folder; or a new file, when the bundle's one path is empty. */
  | { readonly _tag: "Create"; readonly path: string; readonly files: Bundle }
  | { readonly _tag: "Replace"; readonly path: string; readonly text: string }
  | { readonly _tag: "Append"; readonly path: string; readonly text: string }
  | { readonly _tag: "Remove"; readonly path: string }

const sortedKeys = (_key: string, value: unknown): unknown =>
  typeof value === "object" && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).toSorted(([left], [right]) => (left < right ? -1 : 1)))
    : value

/** Keys are sorted, since these files are committed and should diff well. */
export const writeJson = (path: string, value: unknown): Edit => ({
  _tag: "Replace",
  path,
  text: `${JSON.stringify(value, sortedKeys, 2)}\n`,
})
