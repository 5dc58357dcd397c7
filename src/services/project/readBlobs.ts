import * as Effect from "effect/Effect"
import { Git } from "../ports/Git.js"

/** Adds to each entry the content of the blob with its id, through one git process. */
export const readBlobs = Effect.fn("readBlobs")(function* <Entry extends { readonly id: string }>(
  repository: string,
  entries: ReadonlyArray<Entry>,
) {
  const stdin = entries.map(({ id }) => `${id}\n`).join("")
  const { stdout } = yield* (yield* Git).run(repository, ["cat-file", "--batch=%(objectsize)"], { stdin })
  let offset = 0
  return entries.map(({ id: _id, ...rest }) => {
    const start = stdout.indexOf("\n", offset) + 1
    const end = start + Number(stdout.toString("ascii", offset, start))
    offset = end + 1
    return { ...rest, content: stdout.subarray(start, end) }
  })
})
