/** How many letters must be added, dropped, changed or swapped with a neighbour to turn one text into the other. */
const slipsBetween = (left: string, right: string): number => {
  const rows: Array<Array<number>> = []
  const at = (row: number, column: number) => rows[row]?.[column] ?? Infinity
  for (let row = 0; row <= left.length; row++) {
    const cells = [row]
    rows.push(cells)
    for (let column = 1; column <= right.length; column++) {
      const swapped = left[row - 1] === right[column - 2] && left[row - 2] === right[column - 1]
      cells.push(
        Math.min(
          at(row - 1, column) + 1,
          at(row, column - 1) + 1,
          at(row - 1, column - 1) + (left[row - 1] === right[column - 1] ? 0 : 1),
          swapped ? at(row - 2, column - 2) + 1 : Infinity,
        ),
      )
    }
  }
  return at(left.length, right.length)
}

/** " Did you mean 'x'?" for the known word that was most likely misspelt or cut short, or else nothing. */
export const didYouMean = (typed: string, known: ReadonlyArray<string>): string => {
  const letters = typed.replace(/^-+/, "").length
  const [nearest] = known
    .map((word) => ({ word, slips: letters > 2 && word.startsWith(typed) ? 1 : slipsBetween(typed, word) }))
    .filter(({ slips }) => slips <= (letters < 6 ? 1 : 2))
    .toSorted((left, right) => left.slips - right.slips)
  return nearest === undefined ? "" : ` Did you mean '${nearest.word}'?`
}
