import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import {
  COMMAND_FILES,
  commandFingerprint,
  commandsFolder,
  commandState,
  INSTALL_RECORD,
  isCurrent,
} from "../../domain/cycle/commands.js"
import { stamp } from "../../domain/cycle/dates.js"
import type { Project } from "../../domain/Project.js"
import { readOptional } from "../files.js"
import { Host } from "../ports/Host.js"
import { Store } from "../ports/Store.js"

const readCommands = Effect.fnUntraced(function* (project: Project) {
  const fs = yield* FileSystem
  const source = join((yield* Host).packageRoot, "assets/plugin/commands")
  const folder = commandsFolder(project.settings.agent)
  const record = (yield* readOptional(join(project.root, folder, INSTALL_RECORD))) ?? ""
  return yield* Effect.forEach(COMMAND_FILES, (name) =>
    Effect.gen(function* () {
      const path = join(folder, name)
      const shipped = yield* fs.readFileString(join(source, name))
      const installed = yield* readOptional(join(project.root, path))
      return { name, path, shipped, state: commandState(shipped, installed, record) }
    }),
  )
})

/** Whether the repository's slash commands are this version's. `cortex init` brings them up to date. */
export const checkCommands = Effect.fn("checkCommands")(function* (project: Project) {
  const commands = (yield* readCommands(project)).map(({ path, state }) => ({ path, state }))
  return { current: commands.every(({ state }) => isCurrent(state)), commands }
})

/** Installs or upgrades the slash commands. An edited copy stays until a new version comes, and is then kept beside it. */
export const installCommands = Effect.fn("installCommands")(function* (project: Project) {
  const fs = yield* FileSystem
  const store = yield* Store
  const commands = yield* readCommands(project)
  const now = stamp(yield* Clock.currentTimeMillis)
  const installed = yield* Effect.forEach(commands, ({ path, shipped, state }) =>
    Effect.gen(function* () {
      const backup = state === "customised-outdated" ? `${path}.bak-${now}` : null
      if (backup !== null) yield* store.write(join(project.root, backup), yield* fs.readFile(join(project.root, path)))
      if (!isCurrent(state)) yield* store.write(join(project.root, path), shipped)
      return { path, was: state, backup }
    }),
  )
  yield* store.write(
    join(project.root, commandsFolder(project.settings.agent), INSTALL_RECORD),
    commands.map(({ name, shipped }) => `${commandFingerprint(shipped)}  ${name}\n`).join(""),
  )
  return installed
})
