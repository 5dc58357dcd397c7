// Claude Code's Stop hook: reminds the user of /harvest, at most once a session.
// It runs after every turn, so it is plain Node without dependencies, and any fault ends in silence.
import { spawnSync } from "node:child_process"
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, join, resolve } from "node:path"

const GIT_LIMIT_MS = 1000
const JUDGE_LIMIT_MS = 3800

const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "")

const repositoryOf = (folder) => {
  if (existsSync(join(folder, ".git"))) return folder
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder))
}

/** Cortex's own files are no work of the session's. */
const changedFiles = (root) => {
  const excluded = [".evolve", ".claude", ".agents", ".gitignore", "CLAUDE.md", "AGENTS.md"]
  const status = ["--no-optional-locks", "status", "--porcelain", "--untracked-files=normal", "--"]
  const { stdout } = spawnSync("git", [...status, ...excluded.map((path) => `:!${path}`)], {
    cwd: root,
    timeout: GIT_LIMIT_MS,
    killSignal: "SIGKILL",
    encoding: "utf8",
  })
  return (stdout ?? "").split("\n").filter(Boolean).length
}

/** Only a quick look for a key: whether the judge is really on is for `cortex jev` to say. */
const mayHaveKey = (root) => {
  const { JEV_API_KEY, JEV_ENABLED, JEV_ENV_FILE, CORTEX_HOME, XDG_CONFIG_HOME } = process.env
  if (JEV_ENABLED === "0") return false
  if (JEV_API_KEY !== undefined) return JEV_API_KEY !== ""
  const home = CORTEX_HOME || join(XDG_CONFIG_HOME || join(homedir(), ".config"), "cortex")
  const own = JEV_ENV_FILE || join(home, ".env")
  return [own, join(root, ".env")].some((path) => /^\s*(export\s+)?JEV_API_KEY[ \t]*=[ \t]*["']?\w/m.test(read(path)))
}

/** True or false when the judge answered; nothing when it is off, slow or absent. */
const judged = (root, input) => {
  if (!mayHaveKey(root)) return undefined
  const { status } = spawnSync("cortex", ["jev", "harvest"], {
    cwd: root,
    input,
    timeout: JUDGE_LIMIT_MS,
    killSignal: "SIGKILL",
    stdio: ["pipe", "ignore", "ignore"],
  })
  return status === 0 || status === 3 ? status === 0 : undefined
}

const remind = () => {
  const input = readFileSync(0, "utf8")
  const event = JSON.parse(input)
  const root = repositoryOf(resolve(event.cwd ?? "."))
  if (event.stop_hook_active || root === undefined || !existsSync(join(root, ".evolve"))) return

  const log = join(root, ".evolve", "runs", "sessions.log")
  const session = encodeURIComponent(event.session_id)
  const history = read(log)
  if (history.includes(` ${session} reminded `)) return

  const changed = changedFiles(root)
  const worthwhile = judged(root, input) ?? changed > 0
  if (!worthwhile && history.includes(` ${session} `)) return
  // Logged first: a reminder that cannot be remembered would come after every turn.
  mkdirSync(dirname(log), { recursive: true })
  appendFileSync(log, `${new Date().toISOString()} ${session} ${worthwhile ? "reminded" : "quiet"} changed=${changed}\n`)
  if (!worthwhile) return
  const command = existsSync(join(root, ".claude", "commands", "harvest.md")) ? "/harvest" : "/cortex:harvest"
  console.log(JSON.stringify({ systemMessage: `Cortex: if this session fixed something, run ${command} before you leave.` }))
}

try {
  remind()
} catch {
  // A reminder is never worth an error in the user's session.
}
