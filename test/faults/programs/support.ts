import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { packageRoot } from "../../support/sandbox.js"

export const using = (program, options) => (project) => program(project, options)

/** Gives the last one's result. */
export const inTurn =
  (...programs) =>
  (project) =>
    Effect.map(
      Effect.forEach(programs, (program) => program(project)),
      (results) => results.at(-1),
    )

/** A folder of the package, where the fake host has it. */
export const shipped = (folder) =>
  Object.fromEntries(
    readdirSync(join(packageRoot, folder)).map((name) => [
      `/opt/cortex/${folder}/${name}`,
      readFileSync(join(packageRoot, folder, name), "utf8"),
    ]),
  )
