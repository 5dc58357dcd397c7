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

const hashOf = (word: string) => {
  let hash = 0
  for (let index = 0; index < word.length; index++) hash = Math.imul(hash ^ word.charCodeAt(index), 0x01000193)
  return hash
}

/** A small hash of each run of words, by its start. Comparing these spares building a string for every run. */
const runHashes = (hashes: ReadonlyArray<number>, length: number) =>
  hashes.slice(length - 1).map((_, start) => {
    let hash = 0
    for (let index = start; index < start + length; index++) hash = (Math.imul(hash, 31) + hashes[index]!) | 0
    return hash >> 2
  })

/**
 * What would betray hidden texts: any eight words of one in a row, or the whole of a shorter one. A search costs only
 * the length of the text searched.
 */
export class Excerpts<Origin> {
  private readonly origins = new Map<string, Origin>()
  private readonly hashes = new Set<number>()
  private readonly lengths = new Set<number>()

  /** An excerpt keeps the origin that it was last added with. */
  add(text: string, origin: Origin): this {
    const words = wordsOf(text)
    if (words.length < SHORTEST_PHRASE) return this
    const length = Math.min(RUN_LENGTH, words.length)
    this.lengths.add(length)
    runHashes(words.map(hashOf), length).forEach((hash, start) => {
      this.hashes.add(hash)
      this.origins.set(words.slice(start, start + length).join(" "), origin)
    })
    return this
  }

  foundIn(text: string): ReadonlyArray<{ readonly excerpt: string; readonly origin: Origin }> {
    const words = this.lengths.size === 0 ? [] : wordsOf(text)
    const hashes = words.map(hashOf)
    const found: Array<{ excerpt: string; origin: Origin }> = []
    for (const length of this.lengths) {
      runHashes(hashes, length).forEach((hash, start) => {
        if (!this.hashes.has(hash)) return
        const excerpt = words.slice(start, start + length).join(" ")
        const origin = this.origins.get(excerpt)
        if (origin !== undefined) found.push({ excerpt, origin })
      })
    }
    return found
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
