import { resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { loadsOn } from "../../domain/routing/Item.js"
import { pathsOf, splitPatch } from "../../domain/tasks/patch.js"
import { Host } from "../ports/Host.js"
import { liveItems } from "./liveItems.js"

/** The skills and rules whose paths cover a file of this patch. Always-on items belong to no area. */
export const touching = Effect.fn("touching")(function* (project: Project, patchFile: string) {
  const patch = yield* (yield* FileSystem).readFile(resolve((yield* Host).cwd, patchFile))
  const files = pathsOf(splitPatch(patch))
  if (files.length === 0)
    return yield* new InvalidRequest({
      problem: `${patchFile} is not a patch, or changes no file.`,
      remedy: "Give a task's fix.patch, or the output of `cortex harness fixpatch`.",
    })
  const items = (yield* liveItems(project)).items
    .filter(({ paths }) => paths.length > 0)
    .map((item) => ({ name: item.name, kind: item.kind, files: files.filter((file) => loadsOn(item, file)) }))
  return { files, items: items.filter((item) => item.files.length > 0) }
})
