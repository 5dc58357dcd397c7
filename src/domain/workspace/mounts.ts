import { isWithin } from "../files/Bundle.js"

/** What a confined command finds at a path of the host. */
export interface Mount {
  readonly access: "read" | "write" | "none"
  readonly path: string
  /** The same path with its links followed. */
  readonly real: string
  readonly folder: boolean
}

const precedence = { read: 0, none: 1, write: 2 }

/** A hidden path is hidden under every name by which a shown folder leads to it. */
const aliases = (hidden: Mount, shown: ReadonlyArray<Mount>): ReadonlyArray<Mount> =>
  shown
    .filter(({ real }) => isWithin(hidden.real, real))
    .map(({ path, real }) => ({ ...hidden, path: path + hidden.real.slice(real.length) }))

/**
 * The fewest mounts, outermost first, that give each path the access of the deepest request that covers it.
 * Nothing is there unless it is asked for.
 */
export const arrangeMounts = (requests: ReadonlyArray<Mount>): ReadonlyArray<Mount> => {
  const shown = requests.filter(({ access }) => access !== "none")
  const ordered = [
    ...shown,
    ...requests.flatMap((mount) => (mount.access === "none" ? aliases(mount, shown) : [])),
  ].toSorted(
    (left, right) => left.path.length - right.path.length || precedence[right.access] - precedence[left.access],
  )
  const arranged: Array<Mount> = []
  const decided = new Set<string>()
  for (const mount of ordered) {
    if (decided.has(mount.path)) continue
    decided.add(mount.path)
    const around = arranged.findLast(({ path }) => isWithin(mount.path, path))
    const inherited = around?.access ?? "none"
    // Below a shown folder, a link is already there, and leads to the real path, which has a request of its own.
    const throughLink =
      around !== undefined && inherited !== "none" && around.real + mount.path.slice(around.path.length) !== mount.real

    if (inherited !== mount.access && !throughLink) arranged.push(mount)
  }
  return arranged
}
