import type { Refused } from "../../domain/interchange/Transfer.js"
import { count } from "../../domain/wording.js"
import type { Exported } from "../../services/interchange/exporting.js"
import { lines } from "../framework/text.js"

export const refusalLines = (refused: ReadonlyArray<Refused>) =>
  refused.map(({ name, reason }) => `refused ${name}: ${reason}`)

export const renderExport =
  (noun: string) =>
  ({ out, exported, refused }: Exported) =>
    lines(
      ...refusalLines(refused),
      exported.length === 0 ? "Nothing was exported." : `Exported ${count(exported.length, noun)} to ${out}.`,
    )

/** A script must not take a partial transfer for a whole one. */
export const exitOnRefusal = ({ refused }: { readonly refused: ReadonlyArray<Refused> }) => (refused.length > 0 ? 3 : 0)
