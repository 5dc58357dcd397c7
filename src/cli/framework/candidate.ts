import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import { argument, text } from "./flags.js"

/** A shell completes a candidate's path, so that stands for its name. */
export const candidateName = (typed: string): string =>
  /^(?:(?:\.\.?\/)*\.evolve\/candidate\/)?([^/.][^/]*)(?:\/|\/SKILL\.md|\/RULE\.md)?$/.exec(typed)?.[1] ?? typed

export const candidateArgument = (description: string) => Args.map(argument("candidate", description), candidateName)

export const candidateOption = (description: string) =>
  Options.map(text("candidate", description), (typed) => typed && candidateName(typed))
