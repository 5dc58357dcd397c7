import * as Options from "@effect/cli/Options"
import * as Either from "effect/Either"
import * as HelpDoc from "@effect/cli/HelpDoc"
import * as ValidationError from "@effect/cli/ValidationError"
import { words } from "./flags.js"

export const UNMET = 4

/** `--require`: the verdicts that let a CI job pass. A mistyped one is refused before anything is spent. */
export const requireFlag = (known: ReadonlyArray<string>) =>
  words("require", `Exit ${UNMET} unless the verdict is one of these`).pipe(
    Options.mapEffect((wanted) => {
      const unknown = wanted?.find((verdict) => !known.some((name) => name.toLowerCase() === verdict.toLowerCase()))
      return unknown === undefined
        ? Either.right(wanted)
        : Either.left(ValidationError.invalidValue(HelpDoc.p(`--require takes ${known.join(", ")}, not "${unknown}".`)))
    }),
  )

export const requiredExitCode = (verdict: string, wanted: ReadonlyArray<string> | undefined): number =>
  wanted === undefined || wanted.some((name) => name.toLowerCase() === verdict.toLowerCase()) ? 0 : UNMET
