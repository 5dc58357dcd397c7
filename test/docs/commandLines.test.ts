import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { catalogue, findListing } from "../../src/cli/catalogue.js"
import { parseCommandLine } from "../../src/cli/framework/parseCommandLine.js"
import { MachineLive } from "../../src/layers/MachineLive.js"
import { packageRoot } from "../support/sandbox.js"

const pagesIn = (folder) =>
  readdirSync(join(packageRoot, folder)).flatMap((name) => (name.endsWith(".md") ? [join(folder, name)] : []))
const pages = ["README.md", ...pagesIn("docs"), ...pagesIn("assets/plugin/commands")]
const read = (page) => readFileSync(join(packageRoot, page), "utf8")

const FENCED = /^ *```[^]*?^ *```/gm

/** The words of a command line, up to a comment, pipe or redirection. */
const wordsOf = (line) => {
  const words = line.match(/"[^"]*"|'[^']*'|<[^>]*>|\S+/g)
  const end = words.findIndex((word) => /^(#|\||>|&&)/.test(word))
  return words.slice(0, end === -1 ? undefined : end).map((word) => word.replace(/^["'[]|["'\]]$/g, ""))
}

const isName = (words) => catalogue.some(({ name }) => `${name} `.startsWith(`${words.join(" ")} `))

/** Prose may name a command without its arguments, or leave some to the reader. */
const commandsOf = (page) => {
  const text = read(page)
  const blocks = (text.match(FENCED) ?? []).join("\n").replaceAll("\\\n", " ")
  const typed = (blocks.match(/(?<=^ *(?:\$ |(?:- )?run: )?cortex ).+/gm) ?? []).map(wordsOf)
  const quoted = (text.replace(FENCED, "").match(/(?<=`cortex )[^`]+/g) ?? []).map(wordsOf)
  return [
    ...typed,
    ...quoted.filter((words) => !isName(words) && !words.some((word) => /…|<verdict>|--help/.test(word))),
  ]
}

const faultOf = async (words) => {
  const listing = findListing(words)
  if (listing === undefined) return "no such command"
  const parsed = parseCommandLine(listing, (await listing.load()).default, words.slice(listing.name.split(" ").length))
  return Effect.runPromise(
    parsed.pipe(
      Effect.match({ onSuccess: () => undefined, onFailure: ({ message }) => message }),
      Effect.provide(MachineLive),
    ),
  )
}

test("every command line in the docs and the slash commands parses", async () => {
  const commands = pages.flatMap((page) => commandsOf(page).map((words) => ({ page, words })))
  expect(commands.length).toBeGreaterThan(50)
  const faults = []
  for (const { page, words } of commands) {
    const fault = await faultOf(words)
    if (fault !== undefined) faults.push(`${page}: cortex ${words.join(" ")}: ${fault}`)
  }
  expect(faults).toEqual([])
})
