import * as Predicate from "effect/Predicate"
import { parseRecord } from "../files/jsonLines.js"
import { valuedOption, wordsOf } from "./commandLine.js"
import type { Runner } from "./Runner.js"

export const nodeRunners = ["vitest", "jest", "mocha", "ava", "node:test"] as const
export type NodeRunner = (typeof nodeRunners)[number]

const section = (manifest: string | undefined, key: string): Readonly<Record<string, unknown>> => {
  const value = parseRecord(manifest ?? "")?.[key]
  return Predicate.isRecord(value) ? value : {}
}

export const dependenciesOf = (manifest: string | undefined): ReadonlyArray<string> =>
  ["dependencies", "devDependencies"].flatMap((key) => Object.keys(section(manifest, key)))

export const hasScript = (manifest: string | undefined, name: string): boolean => name in section(manifest, "scripts")

/** The commands that `npm test` comes down to, each as words, followed by those of the other test scripts. */
export const testScriptCommands = (manifest: string | undefined): ReadonlyArray<ReadonlyArray<string>> => {
  const scripts = section(manifest, "scripts")
  const seen = new Set<string>()
  const expand = (name: string): ReadonlyArray<ReadonlyArray<string>> => {
    const script = scripts[name]
    if (typeof script !== "string" || seen.has(name)) return []
    seen.add(name)
    return script.split(/&&|\|\||[;|]/).flatMap((command) => {
      const words = wordsOf(command)
      const start = words.findIndex((word) => /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all)$/.test(word))
      const called = start === -1 ? [] : words.slice(start + 1).filter((word) => word in scripts)
      return called.length === 0 ? [words] : called.flatMap(expand)
    })
  }
  return ["pretest", "test", ...Object.keys(scripts).filter((name) => /test|unit|spec/.test(name))].flatMap(expand)
}

export const runnerIn = (words: ReadonlyArray<string>): NodeRunner | undefined => {
  if (words.includes("--test") || words.includes("borp")) return "node:test"
  return nodeRunners.find((name) => words.some((word) => new RegExp(`(^|/)_?${name}(\\.[cm]?js)?$`).test(word)))
}

const nodeValued = ["--require", "-r", "--import", "--loader", "--experimental-loader", "--conditions", "-C"]
const nodeSwitch = /^--(experimental-(?!test-coverage)[a-z-]+|expose-gc|no-warnings|enable-source-maps)$/
/** Jest's ways to say that test files must take turns. */
const inTurn = /^(--runInBand|-i|(--maxWorkers|-w)[= ]1) /

/** Options that decide how tests load. The rest choose files, reporters or coverage, which the check decides. */
const valued: Record<NodeRunner, ReadonlyArray<string>> = {
  vitest: ["--config", "-c", "--environment", "--pool"],
  jest: ["--config", "-c", "--env"],
  mocha: [...nodeValued, "--config", "--opts", "--ui", "-u", "--file", "--compilers", "--node-option"],
  ava: ["--config", "--node-arguments"],
  "node:test": nodeValued,
}

/** What a script's command gives the runner that the check must give it too. */
export const settingsIn = (words: ReadonlyArray<string>, name: NodeRunner): Pick<Runner, "variables" | "options"> => {
  const variables = words.flatMap((word) => {
    const [, variable, value] = /^([A-Z_][A-Z\d_]*)=([^$`]*)$/.exec(word) ?? []
    return variable === undefined || value === undefined ? [] : [[variable, value] as const]
  })
  const start = name === "node:test" ? 0 : words.findIndex((word) => runnerIn([word]) === name)
  const options = words.slice(start).flatMap((word, index, rest) => {
    const option = valuedOption(valued[name], word, rest[index + 1])
    if (option !== undefined) return option
    if (name === "ava") return word === "--serial" || word === "-s" ? [word] : []
    if (name === "vitest") return word === "--globals" || word === "--dom" ? [word] : []
    if (name === "jest") return inTurn.test(`${word} ${rest[index + 1]} `) ? ["--runInBand"] : []
    return nodeSwitch.test(word) ? [word] : []
  })
  if (name === "node:test" && words.includes("tsx") && !options.includes("tsx")) options.push("--import", "tsx")
  const forNode = words.slice(0, start).filter((word) => /^--experimental-vm-modules$/.test(word))
  return { options, variables: [...variables, ...forNode.map((word) => ["NODE_OPTIONS", word] as const)] }
}
