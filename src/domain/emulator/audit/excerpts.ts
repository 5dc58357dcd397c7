const RUN_LENGTH = 8
const SHORTEST_PHRASE = 4

// Scripts written without spaces count each character as a word.
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}])+/gu

/** Text as words, whatever its case, spacing, punctuation and JSON escapes. */
export const wordsOf = (text: string): ReadonlyArray<string> =>
  text
    .toLowerCase()
    .replace(/\\+[nrt]/g, " ")
    .match(WORD) ?? []

const windows = (words: ReadonlyArray<string>, length: number) =>
  words.slice(length - 1).map((_, start) => words.slice(start, start + length).join(" "))

/** What would betray a hidden text: any eight words of it in a row, or the whole of a shorter one. */
export const excerptsOf = (text: string): ReadonlyArray<string> => {
  const words = wordsOf(text)
  return words.length < SHORTEST_PHRASE ? [] : windows(words, Math.min(RUN_LENGTH, words.length))
}

/** Hidden texts, indexed so that a search costs only the length of the text searched. */
export class Excerpts<Origin> {
  private readonly origins = new Map<string, Origin>()
  private readonly lengths = new Set<number>()

  /** An excerpt keeps the origin that it was last added with. */
  add(text: string, origin: Origin): this {
    const excerpts = excerptsOf(text)
    if (excerpts[0] !== undefined) this.lengths.add(excerpts[0].split(" ").length)
    for (const excerpt of excerpts) this.origins.set(excerpt, origin)
    return this
  }

  foundIn(text: string): ReadonlyArray<{ readonly excerpt: string; readonly origin: Origin }> {
    const words = this.lengths.size === 0 ? [] : wordsOf(text)
    return [...this.lengths]
      .flatMap((length) => windows(words, length))
      .flatMap((excerpt) => {
        const origin = this.origins.get(excerpt)
        return origin === undefined ? [] : [{ excerpt, origin }]
      })
  }
}

/** A test of whether an excerpt occurs in any of these texts, which are read only once it is first used. */
export const occursIn = (texts: () => ReadonlyArray<string>): ((excerpt: string) => boolean) => {
  let joined: string | undefined
  return (excerpt) =>
    (joined ??= texts()
      .map((text) => ` ${wordsOf(text).join(" ")} `)
      .join("\n")).includes(` ${excerpt} `)
}
