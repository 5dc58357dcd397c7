import * as Effect from "effect/Effect"
import { count } from "../../domain/wording.js"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { decideProposals } from "../../services/evidence/decideProposals.js"
import { propose } from "../../services/evidence/propose.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { whole, words } from "../framework/flags.js"
import { lines } from "../framework/text.js"
import { warnings } from "./problems.js"

type Proposals = Effect.Effect.Success<ReturnType<typeof propose>>
type Decisions = Effect.Effect.Success<ReturnType<typeof decideProposals>>

const renderProposals = ({ days, lessons, passed_over, problems, sessions, tasks }: Proposals) => {
  const isEmpty = tasks.length + lessons.length === 0
  return lines(
    `${isEmpty ? "nothing to harvest" : `${count(tasks.length, "task")} and ${count(lessons.length, "lesson")}`} in ${count(sessions, "session")} of the last ${count(days, "day")}`,
    ...tasks.flatMap(({ base_sha, command: check, date, fixes: [fix], id, title }) => [
      `\n${id}  task    ${date}  ${title}`,
      `  check: ${check}`,
      `  from ${base_sha.slice(0, 7)}, changing ${fix?.files.slice(0, 8).join(", ")}${(fix?.files.length ?? 0) > 8 ? ", …" : ""}`,
    ]),
    ...lessons.flatMap(({ correction, date, id, mistake }) => [
      `\n${id}  lesson  ${date}  ${correction}`,
      `  the agent ${mistake}`,
    ]),
    ...passed_over.map(({ reason, title }) => `\nNo task from "${title}": ${reason}.`),
    ...warnings(problems),
    !isEmpty && "\nNothing is written yet. Next: `cortex harvest --accept all`, or --accept and --dismiss with ids.",
  )
}

const renderDecisions = ({ dismissed, lessons, tasks }: Decisions) =>
  lines(
    ...tasks.map(({ id, reason, task }) =>
      task === null ? `${id}  not written: ${reason}` : `${id}  .evolve/tasks/${task}`,
    ),
    ...lessons.map(({ id, line }) => `${id}  ${line}`),
    `harvested ${count(tasks.filter(({ task }) => task !== null).length, "task")} and ${count(lessons.length, "lesson")}${dismissed.length > 0 ? `; dismissed ${dismissed.length}` : ""}`,
  )

export default command({
  parameters: {
    days: whole("days", "How far back to read; prune.usage_days without it"),
    accept: words("accept", 'Proposals to prove and write, by id, or "all"'),
    dismiss: words("dismiss", 'Proposals never to show again, by id, or "all"'),
  },
  example: "cortex harvest --accept all",
  run: (options) =>
    Effect.gen(function* () {
      const project = yield* openProject()
      if (options.accept === undefined && options.dismiss === undefined) return yield* propose(project, options)
      return yield* Effect.provide(decideProposals(project, options), RolloutsLive)
    }),
  json: (result) =>
    "dismissed" in result
      ? result
      : {
          ...result,
          tasks: result.tasks.map(({ fixes: [fix], ...task }) => ({
            ...task,
            fix_source: fix?.source,
            files: fix?.files,
          })),
        },
  render: (result) => ("dismissed" in result ? renderDecisions(result) : renderProposals(result)),
  exitCode: (result) => ("dismissed" in result && result.tasks.some(({ task }) => task === null) ? 1 : 0),
})
