import { join } from "node:path"
import * as Effect from "effect/Effect"
import { excerpt, type FollowUp, followUpFinder } from "../../domain/evidence/corrections.js"
import {
  type LessonProposal,
  originOf,
  parseDecisions,
  proposeLesson,
  type TaskProposal,
} from "../../domain/evidence/Proposal.js"
import { type Repair, repairFinder } from "../../domain/evidence/repairs.js"
import type { Session } from "../../domain/evidence/Session.js"
import type { Project } from "../../domain/Project.js"
import { knownSecrets, maskSecrets } from "../../domain/secrets/mask.js"
import { readOptional } from "../files.js"
import { Host } from "../ports/Host.js"
import { daysAgo, findSessions } from "./findSessions.js"
import { readableTasks } from "./readableTasks.js"
import { recoverFixes } from "./recoverFixes.js"
import { scanSessions } from "./scanSessions.js"

export const decisionsFile = (project: Project) => join(project.paths.evolve, "harvested.txt")

export const readDecisions = (project: Project) =>
  Effect.map(readOptional(decisionsFile(project)), (text) => parseDecisions(text ?? ""))

const findMoments = Effect.fn("findMoments")(function* (project: Project, since: number) {
  const sessions = (yield* findSessions(project, since)).filter((session) => !session.sidechain)
  const repairs: Array<readonly [Session, Repair]> = []
  const corrections: Array<readonly [Session, FollowUp, Repair | undefined]> = []
  const { problems } = yield* scanSessions(sessions, (session) => {
    const [ownRepairs, followUps]: [Array<Repair>, Array<FollowUp>] = [[], []]
    const repair = repairFinder(session.root, (found) => (found.at ?? since) >= since && ownRepairs.push(found))
    const follow = followUpFinder((found) => found.corrects && (found.at ?? since) >= since && followUps.push(found))
    return {
      visit: (event) => (repair.visit(event), follow(event)),
      close: () => {
        repair.close()
        for (const found of ownRepairs) repairs.push([session, found])
        for (const found of followUps)
          corrections.push([
            session,
            found,
            ownRepairs.find(({ line, endLine }) => line < found.line && found.line < endLine),
          ])
      },
    }
  })
  return { sessions: sessions.length, repairs, corrections, problems }
})

/** The tasks and lessons that past sessions hold and that are not yet accepted or dismissed. Writes nothing. */
export const propose = Effect.fn("propose")(function* (
  project: Project,
  options: { readonly days?: number | undefined } = {},
) {
  const days = options.days ?? project.settings.prune.usage_days
  const { corrections, problems, repairs, sessions } = yield* findMoments(project, yield* daysAgo(days))
  const secrets = knownSecrets((yield* Host).env)
  const mask = (text: string) => maskSecrets(text, secrets)
  const seen = new Set((yield* readDecisions(project)).keys())
  const isNew = (id: string) => !seen.has(id) && Boolean(seen.add(id))
  const taskOrigin = (session: Session, repair: Repair) => originOf(session, "t", repair, mask(repair.prompt))
  const existing = (yield* readableTasks(project)).tasks

  const tasks: Array<TaskProposal> = []
  const passedOver: Array<{ transcript: string; line: number; title: string; reason: string }> = []
  for (const [session, repair] of repairs) {
    const origin = taskOrigin(session, repair)
    if (!isNew(origin.id)) continue
    const prompt = mask(repair.prompt)
    const title = excerpt(prompt, 70)
    const found = yield* recoverFixes(project, session, repair, secrets)
    if (typeof found === "string")
      passedOver.push({ transcript: session.file, line: repair.line, title, reason: found })
    else if (!existing.some((task) => found.base.startsWith(task.baseSha) && task.prompt === prompt.trim())) {
      const { command, folder } = repair
      tasks.push({ ...origin, title, prompt, base_sha: found.base, command: mask(command), folder, fixes: found.fixes })
    }
  }

  const lessons: ReadonlyArray<LessonProposal> = corrections
    .map(([session, followUp, repair]) => ({
      ...proposeLesson(session, followUp, mask),
      task: repair === undefined ? null : taskOrigin(session, repair).id,
    }))
    .filter((lesson) => isNew(lesson.id))
  return { days, sessions, tasks, lessons, passed_over: passedOver, problems }
})
