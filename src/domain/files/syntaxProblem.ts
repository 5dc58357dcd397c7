const pasted: ReadonlyArray<readonly [RegExp, string]> = [
  [/^```/, "is a Markdown fence; remove it"],
  [/^ *(?:[\w."-]+ *(?:[:=] *)?)?\u00a0/, "has a no-break space; type a plain one"],
]

/** What a parser said of a text, with the likely cause where pasting left one that parsers do not name. */
export const syntaxProblem = (text: string, said: string): string => {
  const lines = text.split(/\r\n?|\n/)
  for (const [mark, cause] of pasted) {
    const index = lines.findIndex((line) => mark.test(line))
    if (index >= 0) return `${said} (line ${index + 1} ${cause})`
  }
  return said
}
