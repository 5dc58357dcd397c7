import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { layoutOf } from "../../domain/agent/layout.js"
import { writeJson } from "../../domain/cycle/Edit.js"
import {
  type Briefing,
  candidateFiles,
  clearsBar,
  draftingPrompt,
  parseAnswer,
  type Proposal,
  withoutHoldout,
} from "../../domain/cycle/proposal.js"
import { knownTotal } from "../../domain/experiment/Log.js"
import { textOf } from "../../domain/files/Bundle.js"
import type { Project } from "../../domain/Project.js"
import { candidateFindings } from "../../domain/routing/candidateFindings.js"
import { errorsOf } from "../../domain/routing/Finding.js"
import { knownSecrets, maskSecrets } from "../../domain/secrets/mask.js"
import { readOptional } from "../files.js"
import { Agent } from "../ports/Agent.js"
import { Host } from "../ports/Host.js"
import { note } from "../ports/Progress.js"
import { Workspace } from "../ports/Workspace.js"
import { readTasks } from "../project/readTasks.js"
import { checkRouting } from "../routing/checkRouting.js"
import { liveItems } from "../routing/liveItems.js"
import { folderParcel, readGraveyard } from "./items.js"
import { readLessons } from "./readLessons.js"
import { readBaseline, readState } from "./records.js"
import { applyChange, exclusively } from "./transaction.js"

export class DraftFailed extends Schema.TaggedError<DraftFailed>()("DraftFailed", { problem: Schema.String }) {
  override get message() {
    return `The agent drafted no usable candidate, and no cycle was recorded: ${this.problem}`
  }
  get remedy() {
    return "Check the agent with `cortex doctor` and run this again, or write the candidate yourself."
  }
}

/** A faulty draft is sent back once. Nothing has been measured by then, so this cannot fit it to the tasks. */
const ATTEMPTS = 2

const gatherBriefing = Effect.fnUntraced(function* (project: Project) {
  const { lessons, problems } = yield* readLessons(project)
  yield* Effect.forEach(problems, note)
  const buried = yield* Effect.forEach(yield* readGraveyard(project), (grave) =>
    Effect.map(folderParcel(project, grave.path, grave.name), ({ files }) => ({
      ...grave,
      text: files
        .filter(({ path }) => /^(SKILL|RULE)\.md$/.test(path))
        .map(textOf)
        .join(""),
    })),
  )
  return withoutHoldout({
    lessons,
    buried,
    tasks: yield* readTasks(project),
    failing: (yield* readBaseline(project))?.failing ?? [],
    journal: (yield* readOptional(project.paths.journal)) ?? "",
    live: (yield* liveItems(project)).items,
    hasRules: layoutOf(project.settings.agent).rules !== undefined,
    minOccurrences: project.settings.collection.min_theme_occurrences,
  })
})

/** One answer, without tools, in an empty folder: the repository's own code holds the tasks' fixes. */
const ask = Effect.fnUntraced(function* ({ root, settings }: Project, prompt: string) {
  const folder = yield* (yield* FileSystem).makeTempDirectoryScoped({ prefix: "cortex-draft-" })
  const hidden = [root, settings.collection.transcripts_dir, settings.environment.sandbox_root]
  const box = yield* (yield* Workspace).enclose(folder, { isolation: settings.environment.isolation, hidden })
  const secrets = knownSecrets((yield* Host).env)
  const { claim, costUsd, detail, ending } = yield* (yield* Agent).run(box, {
    conditions: settings,
    prompt: maskSecrets(prompt, secrets),
    harness: { owns: [], files: [], model: settings.baseline.model },
    timeoutMs: settings.measurement.rollout_timeout_s * 1000,
    tools: false,
  })
  if (ending !== "completed")
    return yield* new DraftFailed({ problem: maskSecrets(`${ending}. ${detail}`, secrets).trim() })
  return { answer: claim, costUsd }
}, Effect.scoped)

const sameWords = (left: string, right: string) => left.replace(/[\s"']/g, "") === right.replace(/[\s"']/g, "")

const faultsOf = (project: Project, { buried, live, tasks }: Briefing, proposal: Proposal): ReadonlyArray<string> => {
  const bundle = candidateFiles(proposal)
  const layout = layoutOf(project.settings.agent)
  const twin = buried.find(({ text }) => sameWords(text, bundle.map(textOf).join("")))
  return [
    ...errorsOf(candidateFindings({ name: proposal.name, bundle, layout, live, tasks })).map(({ message }) => message),
    ...(twin ? [`it repeats the buried ${twin.name}`] : []),
  ]
}

const save = Effect.fnUntraced(function* (project: Project, proposal: Proposal) {
  const { layer, name, theme } = proposal
  yield* applyChange(project, [
    { _tag: "Create", path: join(project.paths.candidates, name), files: candidateFiles(proposal) },
    writeJson(project.paths.state, { ...(yield* readState(project)), drafted: { name, theme, layer } }),
  ])
}, exclusively)

/** The checks that need the repository, such as for dead globs. A draft that fails them is taken back. */
const faultsOnceSaved = Effect.fnUntraced(function* (project: Project, { tasks }: Briefing, proposal: Proposal) {
  yield* save(project, proposal)
  const faults = errorsOf((yield* checkRouting(project, { candidate: proposal.name, tasks })).findings)
  if (faults.length > 0)
    yield* exclusively(
      applyChange(project, [{ _tag: "Remove", path: join(project.paths.candidates, proposal.name) }]),
      project,
    )
  return faults.map(({ message }) => message)
})

/** Has the agent write one candidate into `.evolve/candidate`, or says why there is nothing to learn. */
export const draftCandidate = Effect.fn("draftCandidate")(function* (project: Project) {
  const briefing = yield* gatherBriefing(project)
  let cost: number | null = null
  const barren = (reason: string) => ({ _tag: "Barren", reason, cost }) as const
  if (
    !clearsBar(
      briefing,
      briefing.lessons.map(({ line }) => line),
      briefing.failing,
    )
  )
    return barren(`fewer than ${briefing.minOccurrences} lessons, and fewer than two failing tasks`)

  let prompt = draftingPrompt(briefing)
  for (let attempt = 1; ; attempt++) {
    yield* note(attempt === 1 ? "Drafting a candidate." : "Sending the draft back for repair.")
    const { answer, costUsd } = yield* ask(project, prompt)
    cost = knownTotal([cost, costUsd])
    const parsed = parseAnswer(answer)
    let faults = Either.isLeft(parsed) ? parsed.left : []
    if (Either.isRight(parsed)) {
      const proposal = parsed.right
      if ("barren" in proposal) return barren(proposal.barren)
      if (
        !clearsBar(
          briefing,
          proposal.lessons,
          proposal.tasks.map((id) => String(id).padStart(2, "0")),
        )
      )
        return barren(`the theme "${proposal.theme}" does not recur often enough`)
      faults = faultsOf(project, briefing, proposal)
      if (faults.length === 0) faults = yield* faultsOnceSaved(project, briefing, proposal)
      if (faults.length === 0) return { _tag: "Drafted", name: proposal.name, cost } as const
    }
    if (attempt === ATTEMPTS) return yield* new DraftFailed({ problem: faults.join("; ") })
    prompt += `\n\nYour last answer was refused: ${faults.join("; ")}. Correct it.\n<answer>\n${answer.slice(0, 8000)}\n</answer>`
  }
})
