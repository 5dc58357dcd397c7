const anyOf = (...patterns: ReadonlyArray<RegExp>) =>
  new RegExp(`(^|/)(${patterns.map(({ source }) => source).join("|")})$`, "i")

/** Files that configure a test runner or a linter, or that one loads unasked. */
const runnerFile = anyOf(
  /(vitest|vite|jest|ava|playwright|cypress|karma|babel|eslint|prettier)[.-]([\w-]+\.)*(config|conf|workspace|projects|setup)(\.[\w-]+)+/,
  /(setupTests|tests?[.-]?setup|global[.-]?setup)\.[cm]?[jt]sx?|__mocks__\/.*/,
  /\.(mocha|babel|swc|nyc|c8|tap|eslint|oxlint|prettier|npm|yarn)rc(\.\w+)?|\.(eslint|prettier)ignore|mocha\.opts/,
  /[tj]sconfig(\.[\w-]+)*\.json|biome\.jsonc?|deno\.jsonc?|bunfig\.toml|\.pnpmfile\.cjs|pnpm-workspace\.yaml/,
  /\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|\.flake8|\.?ruff\.toml|\.?mypy\.ini|\.?pylintrc|uv\.toml/,
  /(site|user)customize(\.py|\/.*)|[^/]+\.(dist|egg)-info\/.*/,
  /\.rspec|Rakefile|phpunit\.xml(\.dist)?|\.cargo\/config(\.toml)?|go\.work|(gradlew|mvnw)|\.mvn\/.*/,
  /(GNU)?makefile|\.?justfile|Taskfile\.ya?ml|run[-_]?tests?(\.\w+)?|test\.sh|\.gitattributes/,
)

export const configuresRunner = (path: string): boolean => runnerFile.test(path)

/** Python looks in the current folder first, so a new module there can stand in for the runner or for what it imports. */
const pythonRunner =
  /^(src\/)?(_?pytest|py|pluggy|iniconfig|unittest|doctest|coverage|argparse|difflib|traceback|inspect|fnmatch|runpy|signal|warnings|logging|json|re)(\.py|\/__(init|main)__\.py)$/

export const shadowsRunner = (path: string): boolean => pythonRunner.test(path)
