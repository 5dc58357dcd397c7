import { join } from "node:path"
import type { Variables } from "./variables.js"

interface User {
  readonly env: Variables
  readonly home: string
}

/** Where each agent keeps the user's login, settings and sessions. */
export const agentHomes = ({ env, home }: User) => ({
  claude: env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
  codex: env.CODEX_HOME || join(home, ".codex"),
})

/** Past sessions, which may show how a task was solved. */
export const sessionFolders = (user: User) => ({
  claude: join(agentHomes(user).claude, "projects"),
  claudeEdits: join(agentHomes(user).claude, "file-history"),
  codex: join(agentHomes(user).codex, "sessions"),
  codexArchive: join(agentHomes(user).codex, "archived_sessions"),
})
