import * as Schema from "effect/Schema"
import { setting, wholeNumber } from "./fields.js"

const Text = Schema.transform(Schema.Union(Schema.String, Schema.Number, Schema.Boolean), Schema.String, {
  decode: String,
  encode: (text) => text,
})

const PermissionMode = Schema.String.pipe(
  Schema.filter(
    (mode) =>
      mode.toLowerCase() !== "bypasspermissions" ||
      "bypassPermissions is refused, since rollouts run unattended; use acceptEdits",
  ),
)

const HarnessFile = Schema.String.pipe(
  Schema.filter((path) => {
    const parts = path.split("/").filter((part) => part !== "." && part !== "")
    if (path.startsWith("/") || parts.length === 0 || parts.includes(".."))
      return "must be a path inside the repository"
    if (/^(\.claude(\/(skills|rules)(\/|$)|$)|\.evolve(\/|$)|\.git(\/|$))/.test(parts.join("/")))
      return "is managed by Cortex and cannot be listed"
    return !/^\.env(\..*)?$/.test(parts.at(-1) ?? "") || "holds secrets, which never enter a workspace"
  }),
)

export const EnvironmentSettings = Schema.Struct({
  sandbox_root: setting(Schema.String, "/tmp/cortex-evolve", "Where snapshots and workspaces live"),
  isolation: setting(Schema.Literal("auto", "bubblewrap", "portable"), "auto", "How rollouts are confined"),
  setup: setting(
    Schema.String,
    "auto",
    "Shell command that installs dependencies; auto reads the lockfile, none skips it",
  ),
  expose: setting(
    Schema.Array(Schema.String.pipe(Schema.filter((path) => /^~?\//.test(path) || "must start with / or ~/"))),
    [],
    "Paths beyond the system and the tools on PATH that agents and checks may read",
  ),
  cache_max_mb: setting(wholeNumber(1), 10_240, "Size cap of the snapshot cache"),
  permission_mode: setting(PermissionMode, "acceptEdits", "Claude Code's permission mode in rollouts"),
  harness_files: setting(
    Schema.Array(HarnessFile),
    ["CLAUDE.md"],
    "Files beside skills and rules that every arm takes from the live repository",
  ),
  cache_dirs: setting(
    Schema.Array(Schema.String),
    ["__pycache__", ".pytest_cache"],
    "Folder names that are purged before a check",
  ),
  rollout_env: setting(
    Schema.Record({ key: Schema.String, value: Text }),
    { PYTHONDONTWRITEBYTECODE: "1" },
    "Variables for the agent and the checks",
  ),
  min_claude_version: setting(
    Schema.String.pipe(Schema.pattern(/^\d+(\.\d+)*$/)),
    "2.1.276",
    "The oldest Claude Code that may run",
  ),
})
export type EnvironmentSettings = typeof EnvironmentSettings.Type
