import { sha256 } from "../files/digest.js"
import type { AgentSettings } from "../settings/agent.js"

export const COMMAND_FILES = ["harvest.md", "evolve.md", "prune.md"] as const

/** Beside the commands: the fingerprint of each as it was installed. */
export const INSTALL_RECORD = ".cortex-installed"

/** Codex has no project commands, and as skills they would join the harness under test. */
export const commandsFolder = (agent: AgentSettings): string =>
  agent.name === "codex" ? ".evolve/commands" : ".claude/commands"

/** A checkout may change line ends, which is no edit. */
export const commandFingerprint = (text: string): string => sha256(text.replaceAll("\r\n", "\n"))

/** `customised` is an edited copy of this version; `customised-outdated`, of another. */
export type CommandState = "missing" | "current" | "customised" | "outdated" | "customised-outdated"

export const commandState = (shipped: string, installed: string | undefined, record: string): CommandState => {
  if (installed === undefined) return "missing"
  if (commandFingerprint(installed) === commandFingerprint(shipped)) return "current"
  if (record.includes(commandFingerprint(installed))) return "outdated"
  return record.includes(commandFingerprint(shipped)) ? "customised" : "customised-outdated"
}

export const isCurrent = (state: CommandState): boolean => state === "current" || state === "customised"
