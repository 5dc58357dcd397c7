import { oneLine } from "./journal.js"

export type Origin = "candidate" | "live"

/** What BURIED.md says about the item beside it. */
export interface Epitaph {
  /** The item's own name, which its folder's may extend. */
  readonly name: string
  readonly buried: string
  readonly from: string
  readonly kind: string
  readonly why: string
}

export const EPITAPH_FILE = "BURIED.md"

export const formatEpitaph = ({ buried, from, kind, name, why }: Epitaph): string =>
  `# Buried ${buried}\n\nfrom: ${from}\nkind: ${kind}\nwhy:  ${oneLine(why)}\nname: ${name}\n`

export const parseEpitaph = (folder: string, text: string): Epitaph => {
  const field = (label: string) => new RegExp(`^[ \\t]*${label}[ \\t]*(.*)$`, "im").exec(text)?.[1]?.trim() ?? ""
  return {
    name: field("name[ \\t]*:") || folder.replace(/-\d{8}[T-]?\d{6}(-\d+)?$/, ""),
    buried: field("#+[ \\t]*buried"),
    from: field("from[ \\t]*:").toLowerCase(),
    kind: field("kind[ \\t]*:").toLowerCase(),
    why: field("why[ \\t]*:"),
  }
}

/** A folder for the item that no earlier burial has, even where file names ignore case. */
export const freeGrave = (name: string, stamp: string, taken: ReadonlyArray<string>): string => {
  const used = new Set(taken.map((folder) => folder.toLowerCase()))
  const flat = name.replaceAll("/", "--")
  for (let attempt = 0; ; attempt++) {
    const folder = [flat, ...(attempt > 0 ? [stamp] : []), ...(attempt > 1 ? [attempt] : [])].join("-")
    if (!used.has(folder.toLowerCase())) return folder
  }
}
