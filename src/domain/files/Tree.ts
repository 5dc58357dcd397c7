export interface TreeEntry {
  /** Relative to the root of the walk, and slash-separated. */
  readonly path: string
  readonly kind: "file" | "directory" | "link" | "special"
  /** The nine permission bits. */
  readonly mode: number
  readonly size: number
}

export interface TreeLimits {
  readonly fileBytes: number
  readonly totalBytes: number
  readonly entries: number
  readonly pathBytes: number
}

const mebibytes = (bytes: number) => `${bytes / 2 ** 20} MiB`

/** Counts entries as they come, and names the first limit that they pass. */
export const limitMeter = (limits: TreeLimits) => {
  const used = { totalBytes: 0, entries: 0, pathBytes: 0 }
  return ({ path, size }: TreeEntry): string | undefined => {
    if (size > limits.fileBytes) return `${mebibytes(limits.fileBytes)} for one file`
    if ((used.totalBytes += size) > limits.totalBytes) return `${mebibytes(limits.totalBytes)} in all`
    if (++used.entries > limits.entries) return `${limits.entries.toLocaleString("en")} files and folders`
    if ((used.pathBytes += Buffer.byteLength(path)) > limits.pathBytes)
      return `${mebibytes(limits.pathBytes)} of path names`
    return undefined
  }
}
