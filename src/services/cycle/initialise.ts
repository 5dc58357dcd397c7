import { join, relative, resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import ignore from "ignore"
import { type Layout, layoutOf } from "../../domain/agent/layout.js"
import { configTemplate } from "../../domain/cycle/configTemplate.js"
import { LESSON_FORM } from "../../domain/cycle/lessons.js"
import { ignoredByInit, type Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import type { AgentSettings } from "../../domain/settings/agent.js"
import { ifMissing, readOptional } from "../files.js"
import { Host } from "../ports/Host.js"
import { Store } from "../ports/Store.js"
import { openProject } from "../project/openProject.js"
import { appendLines } from "./appendLines.js"
import { installCommands } from "./slashCommands.js"

/** A new instructions file would hide or compete with any of these. */
const INSTRUCTION_FILES = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"]

const instructions = ({ skills, rules }: Layout) =>
  [
    "# Project notes",
    "",
    "This file is read on every turn, so it holds only facts that matter in all work here.",
    `Procedures are skills in \`${skills}/\`.`,
    ...(rules === undefined ? [] : [`Rules for one area are in \`${rules}/\`, each with its \`paths\`.`]),
    "",
  ].join("\n")

const ignoreScratchFiles = Effect.fnUntraced(function* (project: Project) {
  const path = join(project.root, ".gitignore")
  const rules = ignore({ ignorecase: false }).add((yield* readOptional(path)) ?? "")
  const missing = ignoredByInit.filter((line) => !rules.ignores(line))
  if (missing.length > 0) yield* appendLines(path, missing)
  return missing
})

/** Sets a repository up, or upgrades it. Nothing that the user wrote is replaced. */
export const initialise = Effect.fn("initialise")(function* (options: {
  readonly folder?: string | undefined
  /** Written into a new config.yaml. */
  readonly agent?: AgentSettings["name"] | undefined
}) {
  const fs = yield* FileSystem
  const store = yield* Store
  if (options.folder !== undefined) {
    const info = yield* fs.stat(resolve((yield* Host).cwd, options.folder)).pipe(ifMissing(undefined))
    if (info?.type !== "Directory") {
      return yield* new InvalidRequest({
        problem: `There is no folder "${options.folder}".`,
        remedy: "Name your repository's folder, or run `cortex init` inside it.",
      })
    }
  }
  const { root, paths } = yield* openProject(options.folder)
  const created: Array<string> = []
  const create = Effect.fnUntraced(function* (path: string, content?: string) {
    if ((yield* fs.exists(path)) || (yield* Effect.isSuccess(fs.readLink(path)))) return
    yield* content === undefined ? fs.makeDirectory(path, { recursive: true }) : store.write(path, content)
    created.push(relative(root, path) + (content === undefined ? "/" : ""))
  })

  yield* create(paths.config, configTemplate(options.agent ?? "claude"))
  const project = yield* openProject(root)
  const { agent } = project.settings
  if (options.agent !== undefined && options.agent !== agent.name) {
    return yield* new InvalidRequest({
      problem: `.evolve/config.yaml already names the ${agent.name} agent.`,
      remedy: "Change agent.name there, then run `cortex init` again.",
    })
  }

  const layout = layoutOf(agent)
  for (const folder of [paths.tasks, paths.candidates, paths.graveyard, paths.runs]) yield* create(folder)
  for (const folder of [layout.skills, layout.rules]) if (folder !== undefined) yield* create(join(root, folder))
  yield* create(paths.lessons, `# Lessons\n\n<!-- One line for each correction: ${LESSON_FORM} -->\n\n`)
  yield* create(paths.journal, "# Journal\n")
  if (!(yield* Effect.exists(INSTRUCTION_FILES, (name) => fs.exists(join(root, name)))))
    yield* create(join(root, layout.instructions), instructions(layout))

  const ignored = yield* ignoreScratchFiles(project)
  return { root, agent: agent.name, created, ignored, commands: yield* installCommands(project) }
})
