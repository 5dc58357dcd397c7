import type { AgentSettings } from "../settings/agent.js"

/** Where an agent reads a repository's skills, rules and instructions. */
export interface Layout {
  readonly skills: string
  /** Absent when the agent has no path-scoped rules. */
  readonly rules: string | undefined
  readonly instructions: string
  /** Further instruction files that it reads. Left to a task's commit, they would bring back an old harness. */
  readonly alsoReads: ReadonlyArray<string>
}

const claude: Layout = {
  skills: ".claude/skills",
  rules: ".claude/rules",
  instructions: "CLAUDE.md",
  alsoReads: [".claude/CLAUDE.md", "AGENTS.md"],
}

const layouts: Record<AgentSettings["name"], Layout> = {
  claude,
  codex: { skills: ".agents/skills", rules: undefined, instructions: "AGENTS.md", alsoReads: ["AGENTS.override.md"] },
  command: claude,
}

export const layoutOf = (agent: AgentSettings): Layout => layouts[agent.name]
