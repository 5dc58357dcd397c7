import { dirname, join } from "node:path"
import type { Harness } from "../experiment/Harness.js"
import { findText } from "../files/Bundle.js"
import { parseRecord } from "../files/jsonLines.js"
import { type Fields, fieldsIn, namesIn } from "./fields.js"

export interface ClaudeLaunch {
  readonly root: string
  readonly harness: Harness
  readonly permissionMode: string
  readonly personal: boolean
  readonly tools: boolean
  /** Whether a sandbox confines the shell, so that it may run anything. */
  readonly confined: boolean
  readonly testCommands: ReadonlyArray<string>
  /** The user's own settings files, whose shell rules apply where nothing confines the shell. */
  readonly userSettings: ReadonlyArray<Fields>
}

/** Names the file that the hooks append to. */
export const HOOK_LOG_VARIABLE = "CLAUDE_INSTRUCTIONS_LOG"

const logInput = [{ hooks: [{ type: "command", command: `cat >> "$${HOOK_LOG_VARIABLE}"` }] }]

const ancestorsOf = (path: string): ReadonlyArray<string> =>
  dirname(path) === path ? [] : [dirname(path), ...ancestorsOf(dirname(path))]

const rulesIn = (settings: Fields, list: string) => namesIn(fieldsIn(settings.permissions)[list])

const permissionsOf = ({ harness, confined, testCommands, userSettings }: ClaudeLaunch) => {
  const harnessFile = (path: string) => parseRecord(findText(harness.files, path) ?? "") ?? {}
  // Claude Code ignores the allow rules of a folder that nobody has trusted, so they are repeated here.
  const harnessRules = (list: string) =>
    [".claude/settings.json", ".claude/settings.local.json"].flatMap((path) => rulesIn(harnessFile(path), list))
  const userRules = (list: string) =>
    confined ? [] : userSettings.flatMap((file) => rulesIn(file, list)).filter((rule) => /^Bash(\(|$)/.test(rule))
  const shell = confined ? ["Bash"] : testCommands.flatMap((command) => [`Bash(${command})`, `Bash(${command} *)`])
  const servers = Object.keys(fieldsIn(harnessFile(".mcp.json").mcpServers)).map((name) => `mcp__${name}`)
  return {
    allow: ["Skill", ...shell, ...servers, ...harnessRules("allow"), ...userRules("allow")],
    ask: userRules("ask"),
    deny: userRules("deny"),
  }
}

const settingsOf = (launch: ClaudeLaunch) => ({
  autoMemoryEnabled: false,
  disableAllHooks: false,
  // SessionStart shows that hooks work, even in a run that loads no instruction.
  hooks: { SessionStart: logInput, InstructionsLoaded: logInput },
  claudeMdExcludes: ancestorsOf(launch.root).flatMap((folder) =>
    ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/**"].map((path) =>
      join(folder, path),
    ),
  ),
  permissions: permissionsOf(launch),
})

/** Everything after the prompt on Claude Code's command line. */
export const claudeArguments = (launch: ClaudeLaunch): ReadonlyArray<string> => {
  const { harness, tools } = launch
  const has = (path: string) => harness.files.some((file) => file.path === path)
  const sources = [
    ...(launch.personal ? ["user"] : []),
    "project",
    ...(has("CLAUDE.local.md") || has(".claude/settings.local.json") ? ["local"] : []),
  ]
  return [
    ["--output-format", "stream-json", "--verbose"],
    harness.model === "" ? [] : ["--model", harness.model],
    ["--permission-mode", launch.permissionMode],
    ["--setting-sources", sources.join(",")],
    tools && has(".mcp.json") ? ["--mcp-config", ".mcp.json"] : [],
    tools ? [] : ["--tools", ""],
    ["--strict-mcp-config", "--no-session-persistence"],
    ["--settings", JSON.stringify(settingsOf(launch))],
  ].flat()
}
