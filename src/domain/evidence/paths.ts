import { resolve } from "node:path"
import { isWithin } from "../files/Bundle.js"

/** A path that a session named, relative to its working tree; nothing when it lies elsewhere. */
export const pathInTree = (root: string, cwd: string, path: string): string | undefined => {
  const full = resolve(cwd || root, path)
  return full !== root && isWithin(full, root) ? full.slice(root.length + 1) : undefined
}
