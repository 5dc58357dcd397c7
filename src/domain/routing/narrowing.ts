import { foldersAbove, isWithin } from "../files/Bundle.js"
import { escapeGlob } from "./glob.js"

/**
 * The folder in which every relevant task works and the fewest others do, if that spares any.
 * Each task is given as its files.
 */
export const narrowerGlob = (
  relevant: ReadonlyArray<ReadonlyArray<string>>,
  irrelevant: ReadonlyArray<ReadonlyArray<string>>,
): { readonly glob: string; readonly spares: number } | null => {
  const worksIn = (folder: string) => (files: ReadonlyArray<string>) => files.some((file) => isWithin(file, folder))
  const [best] = [...new Set(relevant[0]?.flatMap(foldersAbove))]
    .filter((folder) => relevant.every(worksIn(folder)))
    .map((folder) => ({ folder, spares: irrelevant.length - irrelevant.filter(worksIn(folder)).length }))
    .toSorted((left, right) => right.spares - left.spares)
  if (best === undefined || best.spares === 0) return null
  // Without a slash of its own, a folder's name would match at any depth.
  return { glob: `${best.folder.includes("/") ? "" : "/"}${escapeGlob(best.folder)}/**`, spares: best.spares }
}
