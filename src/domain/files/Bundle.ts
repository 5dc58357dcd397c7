import * as Schema from "effect/Schema"
import { sha256 } from "./digest.js"

export const BundledFile = Schema.Struct({
  /** Relative and slash-separated. */
  path: Schema.String,
  executable: Schema.Boolean,
  content: Schema.Uint8ArrayFromBase64,
})
export type BundledFile = typeof BundledFile.Type

/** A small set of files held in memory: a task, a harness, a candidate. */
export const Bundle = Schema.Array(BundledFile)
export type Bundle = typeof Bundle.Type

export const textFile = (path: string, text: string, executable = false): BundledFile => ({
  path,
  executable,
  content: new TextEncoder().encode(text),
})

export const textOf = (file: BundledFile): string => new TextDecoder().decode(file.content)

export const findText = (bundle: Bundle, path: string): string | undefined => {
  const file = bundle.find((entry) => entry.path === path)
  return file && textOf(file)
}

export const under = (folder: string, bundle: Bundle): Bundle =>
  bundle.map((file) => ({ ...file, path: `${folder}/${file.path}` }))

/** Whether `path` is `folder` or lies below it. */
export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`)

export const byBytes = (left: string, right: string): number => Buffer.compare(Buffer.from(left), Buffer.from(right))

/** Sixteen hex digits over the `sha256sum` listing of the files, in path order. */
export const hashBundle = (bundle: Bundle): string =>
  sha256(
    bundle
      .toSorted((left, right) => byBytes(left.path, right.path))
      .map((file) => `${sha256(file.content)}  ./${file.path}\n`)
      .join(""),
  ).slice(0, 16)

/** The folders that a relative path lies in, outermost first. */
export const foldersAbove = (path: string): ReadonlyArray<string> => {
  const folders: Array<string> = []
  for (let end = path.indexOf("/"); end !== -1; end = path.indexOf("/", end + 1)) folders.push(path.slice(0, end))
  return folders
}
