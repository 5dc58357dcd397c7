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

/** Whether the check can run some test files and not others. */
export const choosesFiles = ({ name, command }: Runner): boolean =>
  name === "command" ? command.includes("{tests}") : name !== "cargo test"

/** Whether a run may spend most of its time compiling. */
export const mayCompile = ({ name, build }: Runner): boolean => build || /^(go test|cargo test|command)$/.test(name)

/** Rust keeps unit tests in the source. Where the fix changes some, no other fix could be held to them. */
export const withoutInlineTests = (runner: Runner, fixLines: ReadonlyArray<string>): Runner =>
  runner.name === "cargo test" && fixLines.some((line) => /#\[.*test|\bassert/.test(line))
    ? { ...runner, options: ["--test", "*"] }
    : runner
