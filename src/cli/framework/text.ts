/** Text from tasks, transcripts and files must not be able to drive the terminal. */
export const inert = (text: string): string =>
  text.replaceAll("\r\n", "\n").replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd")

/** Aligned columns. The first row is the heading. */
export const table = (rows: ReadonlyArray<ReadonlyArray<string | number>>): string => {
  const cells = rows.map((row) => row.map((cell) => String(cell).replace(/\s*\n\s*/g, " ")))
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  )
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n")
}

/** Joins the lines that there are. */
export const lines = (...parts: ReadonlyArray<string | false | null | undefined>): string =>
  parts.filter((part) => typeof part === "string").join("\n")
