export interface TreeItem {
  readonly mode: string
  readonly id: string
  readonly path: string
}

export const [FOLDER, LINK, SUBMODULE] = ["040000", "120000", "160000"]

/** Reads `git ls-tree -z`. As latin1, a path has one character for each byte, since git's need not be text. */
export const parseTree = (listing: Buffer, encoding: "utf8" | "latin1"): ReadonlyArray<TreeItem> =>
  [...listing.toString(encoding).matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)].map(([, mode = "", id = "", path = ""]) => ({
    mode,
    id,
    path,
  }))
