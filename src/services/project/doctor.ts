import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { isOlder, versionIn } from "../../domain/agent/Run.js"
import { evolvePaths, type Project } from "../../domain/Project.js"
import { isRefusal } from "../../domain/Refusal.js"
import { Settings } from "../../domain/settings/Settings.js"
import { settingsWarnings } from "../../domain/settings/warnings.js"
import { count } from "../../domain/wording.js"
import { bubblewrapRemedy } from "../../domain/workspace/bubblewrapRemedy.js"
import { checkCommands } from "../cycle/slashCommands.js"
import { workersFor } from "../experiment/workersFor.js"
import { describeJudge } from "../judge/describeJudge.js"
import { Agent } from "../ports/Agent.js"
import { Git } from "../ports/Git.js"
import { Host } from "../ports/Host.js"
import { Process } from "../ports/Process.js"
import { Workspace } from "../ports/Workspace.js"
import { openProject } from "./openProject.js"
import { readTasks } from "./readTasks.js"

export interface Diagnosis {
  readonly name: string
  readonly state: "ok" | "warning" | "failed"
  readonly detail: string
  readonly remedy: string | null
}

type Found = Omit<Diagnosis, "name">

const ok = (detail: string): Found => ({ state: "ok", detail, remedy: null })
const warning = (detail: string, remedy: string | null): Found => ({ state: "warning", detail, remedy })

const diagnose = <R>(name: string, probe: Effect.Effect<Found, { readonly message: string }, R>) =>
  Effect.match(probe, {
    onSuccess: (found): Diagnosis => ({ name, ...found }),
    onFailure: (error): Diagnosis => ({
      name,
      state: "failed",
      detail: error.message,
      remedy: isRefusal(error) ? error.remedy : null,
    }),
  })

/** Before this version git cannot be told to ignore the user's configuration. */
const OLDEST_GIT = "2.32"

const gitDiagnosis = (version: string): Found =>
  isOlder(versionIn(version) ?? OLDEST_GIT, OLDEST_GIT)
    ? { state: "failed", detail: version, remedy: `Install git ${OLDEST_GIT} or later.` }
    : ok(version)

const isolationDiagnosis = Effect.fnUntraced(function* ({ isolation, sandbox_root }: Settings["environment"]) {
  const workspace = yield* Workspace
  if ((yield* workspace.isolation(isolation, sandbox_root)) === "bubblewrap") return ok("bubblewrap, with overlays")
  const portable = "portable: copies and process groups, with a restricted shell"
  if ((yield* Host).platform !== "linux") return warning(portable, "Only Linux can seal rollouts.")
  return Either.match(yield* Effect.either(workspace.isolation("bubblewrap", sandbox_root)), {
    onLeft: ({ detail }) => warning(`${portable} (${detail})`, bubblewrapRemedy(detail)),
    onRight: () => warning(portable, "Set environment.isolation to auto to seal rollouts."),
  })
})

const machineDiagnoses = Effect.fnUntraced(function* (project: Project) {
  const { environment, measurement } = project.settings
  const bash = yield* (yield* Process).which("bash")
  const version = (yield* Git).run(project.root, ["--version"])
  const agent = (yield* Agent).identify(project.settings)
  const sizing = workersFor("rollouts", measurement.parallel, Infinity)
  const judged = Effect.map(describeJudge(project), ({ remedy, state, summary }) =>
    state === "unavailable" || remedy !== null ? warning(summary, remedy) : ok(summary),
  )
  return [
    yield* diagnose(
      "git",
      Effect.map(version, ({ stdout }) => gitDiagnosis(stdout.toString().trim())),
    ),
    yield* diagnose(
      "bash",
      Effect.succeed(
        bash ? ok(bash) : { state: "failed", detail: "not on PATH", remedy: "Install bash: checks run under it." },
      ),
    ),
    yield* diagnose(
      "agent",
      Effect.map(agent, ({ name, version }) => ok(`${name} ${version}`)),
    ),
    yield* diagnose("isolation", isolationDiagnosis(environment)),
    yield* diagnose(
      "parallel",
      Effect.map(sizing, ({ limited_by, setting, workers }) =>
        ok(`${workers} at a time (${setting}, limited by ${limited_by})`),
      ),
    ),
    yield* diagnose("jev", judged),
  ]
})

const repositoryDiagnoses = (project: Project) =>
  Effect.all([
    diagnose(
      "config",
      Effect.sync(() => {
        const warnings = settingsWarnings(project.settings)
        return warnings.length === 0 ? ok("valid") : warning(warnings.join("; "), "Edit .evolve/config.yaml.")
      }),
    ),
    diagnose(
      "tasks",
      Effect.map(readTasks(project), ({ length }) =>
        length >= project.settings.collection.min_valid_tasks
          ? ok(count(length, "task"))
          : warning(count(length, "task"), "Make more with `cortex mine`."),
      ),
    ),
    diagnose(
      "commands",
      Effect.map(checkCommands(project), ({ commands, current }) =>
        current
          ? ok("current")
          : warning(commands.map(({ path, state }) => `${path} is ${state}`).join("; "), "Run `cortex init`."),
      ),
    ),
  ])

/** Whether this machine, and the repository if there is one, can run an experiment. It spends nothing. */
export const doctor = Effect.fn("doctor")(function* (folder?: string) {
  const opened = yield* Effect.either(openProject(folder))
  const host = yield* Host
  // Without a usable repository, the machine is still examined, under the default settings.
  const project = Either.isRight(opened)
    ? opened.right
    : { root: host.cwd, paths: evolvePaths(host.cwd), settings: Settings.make() }
  const local = Either.isRight(opened)
    ? yield* repositoryDiagnoses(project)
    : [
        yield* diagnose(
          "repository",
          opened.left._tag === "NotARepository"
            ? Effect.succeed(warning(opened.left.message, opened.left.remedy))
            : Effect.fail(opened.left),
        ),
      ]
  const checks = [...(yield* machineDiagnoses(project)), ...local]
  return { ok: checks.every(({ state }) => state !== "failed"), checks }
})
