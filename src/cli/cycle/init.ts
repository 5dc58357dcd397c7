import type { CommandState } from "../../domain/cycle/commands.js"
import { initialise } from "../../services/cycle/initialise.js"
import { command } from "../framework/command.js"
import { choice, optionalArgument } from "../framework/flags.js"
import { lines, table } from "../framework/text.js"

const done: Record<CommandState, string> = {
  missing: "installed",
  current: "current",
  customised: "kept",
  outdated: "upgraded",
  "customised-outdated": "upgraded",
}

export default command({
  parameters: {
    folder: optionalArgument("repository", "The current one when left out"),
    agent: choice("agent", ["claude", "codex"], "The agent that a new config.yaml names"),
  },
  example: "cortex init",
  run: initialise,
  render: ({ root, agent, created, ignored, commands }) =>
    lines(
      table([
        ...created.map((path) => ["created", path]),
        ...(ignored.length === 0 ? [] : [["ignored", ignored.join(" ")]]),
        ...commands.map(({ path, was, backup }) => [
          done[was],
          backup === null ? path : `${path} (your edits are in ${backup}, inactive until you merge them)`,
        ]),
      ]),
      "",
      `Cortex is set up in ${root}.`,
      agent === "codex" && "Codex has no project commands: ask it to follow a file in .evolve/commands/.",
      created.includes(".evolve/config.yaml") &&
        "Next: pin baseline.model in .evolve/config.yaml, check the machine with `cortex doctor`, and make tasks with `cortex mine`.",
    ),
})
