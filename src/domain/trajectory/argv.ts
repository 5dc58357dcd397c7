import { basename, isAbsolute } from "node:path"
import { maskSecrets, REDACTED } from "../secrets/mask.js"

const INTERPRETER = /^(env|(ba|da|z|k|fi)?sh|node(js)?|deno|bun|tsx|python[\d.]*|uv|ruby|perl|php|lua|java|go|pwsh)$/
const SCRIPT = /\.([cm]?[jt]s|py|rb|pl|php|lua|jar|go|ps1|(ba|z)?sh)$/

/** What each argument would name if it were a file: itself, or the value in `--option=value`. */
export const operandsOf = (argv: ReadonlyArray<string>): ReadonlyArray<string> =>
  argv.slice(1).map((argument) => argument.replace(/^--?[\w-]+=/, ""))

/** Which of a command's file operands are code. The rest, such as a log that it appends to, may change. */
export const scriptsAmong = <F extends { readonly operand: string; readonly executable: boolean }>(
  program: string,
  files: ReadonlyArray<F>,
): ReadonlyArray<F> =>
  files.filter(
    ({ operand, executable }, at) =>
      executable || SCRIPT.test(operand) || (at === 0 && INTERPRETER.test(basename(program))),
  )

/** A script of the operator's outside the fixture, as against an installed tool that arms may need as well. */
export const isOwnScript = (path: string): boolean =>
  isAbsolute(path) && !/^\/(usr|nix)\/|\/(s?bin|lib|node_modules|site-packages)\//.test(path)

const takesSecret = (option: string) =>
  /^--?[\w-]+$/.test(option) && maskSecrets(`${option}="value"`).includes(REDACTED)

/** Also masks the argument that follows an option such as `--token`. */
export const maskArguments = (argv: ReadonlyArray<string>, known: ReadonlyArray<string>): ReadonlyArray<string> =>
  argv.map((argument, at) => (takesSecret(argv[at - 1] ?? "") ? REDACTED : maskSecrets(argument, known)))
