import type { RunnerName } from "../tasks/Expectations.js"

/** How one package's tests are run. */
export interface Runner {
  readonly name: RunnerName
  /** The package's folder; "." is the repository. */
  readonly folder: string
  /** Variables and options that the repository's own test script gives its runner. */
  readonly variables: ReadonlyArray<readonly [name: string, value: string]>
  readonly options: ReadonlyArray<string>
  /** The tests import what `npm run build` makes. */
  readonly build: boolean
  /** For the runner "command": the shell command that the user gave. */
  readonly command: string
}

export const plainRunner = (name: RunnerName, folder = "."): Runner => ({
  name,
  folder,
  variables: [],
  options: [],
  build: false,
  command: "",
})

export const givenCommand = (command: string): Runner => ({ ...plainRunner("command"), command })
