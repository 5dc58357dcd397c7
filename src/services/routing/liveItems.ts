import { join, posix } from "node:path"
import * as Effect from "effect/Effect"
import { layoutOf } from "../../domain/agent/layout.js"
import type { Bundle } from "../../domain/files/Bundle.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { type Item, placeOf, sourcesOf } from "../../domain/routing/Item.js"
import { listFiles, readBundle, readListed } from "../files.js"
import { harnessPaths } from "../project/liveHarness.js"

/** The live skills and rules. Unlike `liveHarness`, it reads only their main files, and sets unsafe links aside. */
export const liveItems = Effect.fn("liveItems")(function* ({ root, settings }: Project) {
  const layout = layoutOf(settings.agent)
  const { files, unsafe } = yield* listFiles(root, harnessPaths(settings), root)
  const defining = files.filter(({ path }) => placeOf(path, layout) !== undefined)
  const sources = sourcesOf(yield* readListed(root, defining), layout)
  return {
    sources,
    items: sources.map(({ item }) => item),
    files: files.map(({ path }) => path),
    unsafe: unsafe.map(({ fault, path, remedy }) => ({ file: posix.relative(root, path), fault, remedy })),
  }
})

export const findLive = (items: ReadonlyArray<Item>, names: ReadonlyArray<string>) =>
  Effect.forEach(new Set(names), (name) =>
    Effect.mapError(
      Effect.fromNullable(items.find((item) => item.name === name)),
      () =>
        new InvalidRequest({
          problem: `No live skill or rule is named "${name}".`,
          remedy: "See the names with `cortex skills`.",
        }),
    ),
  )

/** The files of `.evolve/candidate/<name>`; none when there is no such folder. */
export const readCandidateFolder = (project: Project, name: string) =>
  /^\.*$|\//.test(name)
    ? Effect.succeed<Bundle>([])
    : readBundle(join(project.paths.candidates, name), ["."], project.root)
