const SHOWN = 10

export const warnings = (problems: ReadonlyArray<string>): ReadonlyArray<string> => [
  ...problems.slice(0, SHOWN).map((problem) => `warning: ${problem}`),
  ...(problems.length > SHOWN ? [`warning: ${problems.length - SHOWN} more; --json lists them all`] : []),
]
