import * as Either from "effect/Either"
import { InvalidFile } from "../Refusal.js"
import { syntaxProblem } from "./syntaxProblem.js"

const STRINGS = /"(?:[^"\\\n]|\\.)*"/g

const problemIn = (text: string, { message }: Error): string => {
  if (text.trim() === "") return "is empty"
  const bare = text.replace(STRINGS, '""')
  const slip = /(,)\s*[\]}]|\/[/*]/.exec(bare)
  if (slip === null) return syntaxProblem(text, `is not JSON: ${message.replace(/\s+/g, " ")}`)
  const line = bare.slice(0, slip.index).split(/\r\n?|\n/).length
  return `line ${line}: JSON allows no ${slip[1] ? "comma after the last item" : "comments"}`
}

/** A JSON file that people edit. */
export const parseJson = (file: string, text: string): Either.Either<unknown, InvalidFile> =>
  Either.try({
    try: (): unknown => JSON.parse(text),
    catch: (error) => new InvalidFile({ file, problems: [problemIn(text, error as Error)] }),
  })
