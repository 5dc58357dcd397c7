export const wordsOf = (command: string): ReadonlyArray<string> =>
  (command.match(/(?:[^\s"']+|"[^"]*"|'[^']*')+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"))

/** The words of an option that takes a value, if `word` starts one of those named. */
export const valuedOption = (
  names: ReadonlyArray<string>,
  word: string,
  next = "",
): ReadonlyArray<string> | undefined => {
  if (names.includes(word)) return [word, next]
  return names.includes(word.split("=")[0] ?? "") ? [word] : undefined
}
