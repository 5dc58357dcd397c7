import * as Effect from "effect/Effect"
import type { Project } from "../../domain/Project.js"
import { AgentLive } from "../../layers/agent/AgentLive.js"
import type { Moves } from "../../services/cycle/settleRemoval.js"
import { openProject } from "../../services/project/openProject.js"
import { toggle } from "../framework/flags.js"
import { lines } from "../framework/text.js"

export const force = toggle("force", "Overrule the recorded verdict; the journal records that")

/** Runs a program that checks a verdict. The agent is there only so that a change of its version is noticed. */
export const withVerdicts = <A, E, R>(program: (project: Project) => Effect.Effect<A, E, R>) =>
  Effect.flatMap(openProject(), program).pipe(Effect.provide(AgentLive))

export const renderMoves = ({ buried, forced, next, promoted }: Moves): string =>
  lines(
    ...buried.map(({ from, grave, name, why }) => `buried ${name} (${from}) in ${grave}: ${why}`),
    promoted && `promoted ${promoted.name} to ${promoted.location}`,
    promoted === null && buried.length === 0 && "That verdict has already been carried out.",
    forced && "The journal records that this was forced.",
    next && `next: ${next}`,
  )
