import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import { parse } from "smol-toml"
import { fieldAt } from "../agent/fields.js"
import { valuedOption, wordsOf } from "./commandLine.js"

/** These say how tests load and which never run. The rest may need a plugin, or stop at the first failure. */
const kept = ["-m", "-k", "-p", "--deselect", "--import-mode"]

const addedOptions = (name: string, text: string): ReadonlyArray<string> => {
  if (!name.endsWith(".toml")) {
    const lines = /^addopts[ \t]*[=:](.*(?:\r?\n[ \t].*)*)/m.exec(text)?.[1] ?? ""
    return wordsOf(lines.replace(/^\s*[#;].*/gm, ""))
  }
  const table = Option.getOrUndefined(Option.liftThrowable(parse)(text))
  const pytest = fieldAt(table, "tool", "pytest")
  const value = fieldAt(pytest, "ini_options", "addopts") ?? fieldAt(pytest, "addopts")
  return typeof value === "string" ? wordsOf(value) : [value].flat().filter(Predicate.isString)
}

/** What a check keeps of a project's `addopts`, given its configuration files in pytest's order. */
export const pytestOptions = (files: ReadonlyArray<readonly [name: string, text: string]>): ReadonlyArray<string> =>
  (files.map(([name, text]) => addedOptions(name, text)).find((words) => words.length > 0) ?? []).flatMap(
    (word, index, words) => valuedOption(kept, word, words[index + 1]) ?? [],
  )
