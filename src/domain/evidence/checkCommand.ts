import { resolve } from "node:path"

const LAUNCHER =
  /^((\w+=\S*|timeout \d+\w?|npx( --?[\w-]+)*|(uv|poetry|pipenv) run|(pnpm|bundle) exec|bunx|(\S*\/)?python[\d.]* -m) )+/
const CHECKER = new RegExp(
  `^(\\S*/)?(${[
    "(npm|pnpm|yarn|bun)( -\\S+)*( run)?( -\\S+)* (t|(test|build|lint|check|typecheck|vitest|jest|mocha|tsc)[\\w:-]*)",
    "vitest|jest|mocha|ava|tsc|eslint|pytest|unittest|tox|mypy|rspec|phpunit|ctest|bats",
    "node( -\\S+)* --test",
    "(go|cargo|deno|dotnet|swift|mix|mvnw?|gradlew?|rake) (test|build|check|vet|clippy|verify)",
    "ruff check",
    "(make|just)( (test|check|build|lint)[\\w-]*|$)",
    "((node|python[\\d.]*|bash|sh|ruby) )(\\S*[/._-])?(test|spec|check)s?[/._-]\\S*",
    "(run[_-])?(test|check)s?\\.sh",
  ].join("|")})( |$)`,
)

export interface CheckCommand {
  /** Without the pipes that shortened its output. */
  readonly command: string
  readonly folder: string
  /** Whether such a pipe hid its exit status. */
  readonly piped: boolean
}

const MAX_COMMAND_CHARS = 1000

/**
 * The test, build or lint command in a shell line. A task's check runs it again, so a line that does anything else
 * is not one.
 */
export const checkCommandIn = (line: string, cwd: string): CheckCommand | undefined => {
  if (line.length > MAX_COMMAND_CHARS) return undefined
  const [, to = ".", rest = ""] = /^(?:cd +("[^"]*"|'[^']*'|\S+) *&& *)?([^]*)$/.exec(line.trim()) ?? []
  const shortened = / *\| *(tail|head|grep|tee|cat)\b[^;&\n]*$/.exec(rest)
  // A workspace has the Python environment on PATH already.
  const command = rest
    .slice(0, shortened?.index)
    .replace(/^(source|\.) \S*activate *&& *| *2>&1/g, "")
    .trim()
  const steps = command.replace(/"[^"$`]*"|'[^']*'/g, "x").split(/ *&& */)
  const isCheck = (step: string) => !/[;|&<>`\n]|\$\(/.test(step) && CHECKER.test(step.replace(LAUNCHER, ""))
  if (!steps.every(isCheck)) return undefined
  return { command, folder: resolve(cwd, to.replace(/^["']|["']$/g, "")), piped: shortened !== null }
}

/** For a run whose exit status was lost: whether its output tells of a failure. */
export const showsFailure = (output: string): boolean =>
  /\bFAIL(ED)?\b|^not ok|\b[1-9]\d* (failed|failing|errors?)\b|\bfail [1-9]|npm (ERR!|error)|error(\[| TS)|Error:/m.test(
    output.slice(-4000),
  )
