import type { CortexCommand } from "./command.js"

/** A command's entry in the catalogue. Its code loads only when it runs. */
export interface Listing {
  /** The words after `cortex`, such as "task new". */
  readonly name: string
  readonly summary: string
  readonly load: () => Promise<{ readonly default: CortexCommand }>
}
