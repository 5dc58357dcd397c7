import { dirname, resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { type Request, RequestFile } from "../../domain/emulator/contract/Request.js"
import { stop } from "../../domain/emulator/Stop.js"
import { decodeYaml } from "../../domain/files/yaml.js"
import { ifMissing } from "../files.js"
import { Host } from "../ports/Host.js"
import { locateAtlas } from "./folder.js"

/** Nothing when the path is not an `emulator_request` file. */
export const readRequest = Effect.fn("readRequest")(function* (file: string) {
  const fs = yield* FileSystem
  const path = resolve((yield* Host).cwd, file)
  const text = (yield* fs.stat(path).pipe(ifMissing(undefined)))?.type === "File" ? yield* fs.readFileString(path) : ""
  if (!/^[\s{"']*emulator_request["']?\s*:/m.test(text)) return undefined
  return { request: (yield* decodeYaml(RequestFile, file, text)).emulator_request, folder: dirname(path) }
})

export const atlasOfRequest = (
  file: string,
  { request, folder }: { readonly request: Request; readonly folder: string },
) => {
  const path = request.contract_path ?? request.atlas.root
  const spec = path === undefined ? request.atlas.atlas_id : resolve(folder, path)
  return Effect.flatMap(
    Effect.mapError(Effect.fromNullable(spec), () =>
      stop("source_not_found", file, "contract_path", "the request names no atlas"),
    ),
    locateAtlas,
  )
}

/** The atlas that `spec` is, or that a request file names. */
export const findAtlas = Effect.fn("findAtlas")(function* (spec: string) {
  const read = yield* readRequest(spec)
  return yield* read === undefined ? locateAtlas(spec) : atlasOfRequest(spec, read)
})
