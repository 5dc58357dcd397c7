import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Atlas } from "../../domain/emulator/closure/Atlas.js"
import type { Runner } from "../../domain/emulator/contract/Contract.js"
import { type Conditions, conditionsOf } from "../../domain/experiment/Job.js"
import type { Bundle } from "../../domain/files/Bundle.js"
import { Settings } from "../../domain/settings/Settings.js"
import type { Isolation } from "../ports/Workspace.js"
import { Workspace } from "../ports/Workspace.js"
import { openProject } from "../project/openProject.js"
import type { Place } from "./folder.js"

/** The repository around the working folder, if there is one. An atlas needs none. */
export const nearbyProject = Effect.catchTag(openProject(), "NotARepository", () => Effect.succeed(undefined))

/** What all runs of an atlas share. */
export interface Setting {
  readonly place: Place
  readonly atlas: Atlas
  readonly settings: Settings
  readonly isolation: Isolation
  readonly hidden: ReadonlyArray<string>
}

export const settingOf = Effect.fn("settingOf")(function* (place: Place, atlas: Atlas) {
  const project = yield* nearbyProject
  const settings = project?.settings ?? Schema.decodeSync(Settings)({})
  const { isolation, sandbox_root } = settings.environment
  return {
    place,
    atlas,
    settings,
    isolation: yield* (yield* Workspace).isolation(isolation, sandbox_root),
    hidden: [place.folder, ...(project ? [project.root, settings.collection.transcripts_dir] : [])],
  } satisfies Setting
})

/** The contract's agent, or else the repository's. Personal settings are global state that no manifest lists. */
export const conditionsFor = ({ settings, isolation, hidden }: Setting, runner: Runner | undefined): Conditions => ({
  ...conditionsOf(settings),
  agent: { ...settings.agent, name: runner?.kind ?? settings.agent.name, personal_settings: false },
  environment: { ...settings.environment, isolation },
  hidden,
})

/** The closure binds bytes and not modes, so a script is told by its first line. */
export const boundFiles = (
  { closure }: Atlas,
  files: ReadonlyArray<{ readonly ref: string; readonly path?: string }>,
): Bundle =>
  files.map(({ ref, path = ref }) => {
    const content = closure.files.get(ref)?.content ?? new Uint8Array()
    return { path, content, executable: content[0] === 0x23 && content[1] === 0x21 }
  })
