export const STOP_ADVICE =
  "The loop has stopped finding anything: the tasks no longer discriminate, the harness is good already, or too little is being harvested."

const MOST_LISTED = 12

export const someOf = (names: ReadonlyArray<string>): string =>
  names.slice(0, MOST_LISTED).join(" ") + (names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : "")
