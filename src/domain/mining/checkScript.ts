import { posix } from "node:path"
import { type Bundle, type BundledFile, textFile } from "../files/Bundle.js"
import { shellWord } from "../shell.js"
import type { RunnerName } from "../tasks/Expectations.js"
import { nodeRunners } from "./packageScripts.js"
import type { Runner } from "./Runner.js"

/** The tests as a commit leaves them. */
export interface HiddenTests {
  readonly files: Bundle
  readonly removed: ReadonlyArray<string>
}

// The suffix keeps the repository's own test runner, compiler and linter from finding them under .evolve/.
const stored = (path: string, suffix: "hidden" | "removed") => `hidden/${path}.${suffix}`

export const storeHidden = ({ files, removed }: HiddenTests): Bundle => [
  ...files.map((file) => ({ ...file, path: stored(file.path, "hidden") })),
  ...removed.map((path) => textFile(stored(path, "removed"), "")),
]

export const hiddenIn = (folder: Bundle): HiddenTests => {
  const ending = (suffix: string) =>
    folder.flatMap((file) =>
      file.path.startsWith("hidden/") && file.path.endsWith(suffix)
        ? [{ ...file, path: file.path.slice("hidden/".length, -suffix.length) }]
        : [],
    )
  return { files: ending(".hidden"), removed: ending(".removed").map((file) => file.path) }
}

export const installHidden = ({ files, removed }: HiddenTests): ReadonlyArray<string> => [
  `install_test() { rm -rf "./$1" && mkdir -p "$(dirname "./$1")" && cp "$here/${stored("$1", "hidden")}" "./$1"; }`,
  ...files.map((file) => `install_test ${shellWord(file.path)}`),
  ...removed.map((path) => `rm -rf ${shellWord(`./${path}`)}`),
]

interface Recipe {
  /** A file of assets/reporters that the task's folder must hold. */
  readonly reporter?: string
  readonly run: (runner: Runner, files: ReadonlyArray<string>) => string
  readonly agentMayRun: ReadonlyArray<string>
}

const words = (...parts: ReadonlyArray<ReadonlyArray<string>>) => parts.flat().map(shellWord).join(" ")
const viaPackages = (name: string) => ["npm test", ...["npx", "pnpm", "yarn"].map((tool) => `${tool} ${name}`)]
const viaPython = (name: string) => [`python -m ${name}`, `python3 -m ${name}`]
const python = 'PYTHONPATH="$PWD/src${PYTHONPATH:+:$PYTHONPATH}" python3'

/** A command that writes no report of its own may print one, as TAP. */
const runGiven = ({ command }: Runner, files: ReadonlyArray<string>) => {
  const run = `bash -c ${shellWord(command.replaceAll("{tests}", () => words(files)))}`
  return command.includes("CORTEX_REPORT") ? run : `${run} | tee "$CORTEX_REPORT"`
}

const recipes: Record<RunnerName, Recipe> = {
  vitest: {
    run: ({ options }, files) =>
      `vitest run --reporter=json --outputFile="$CORTEX_REPORT" --coverage.enabled=false ${words(options, files)}`,
    agentMayRun: viaPackages("vitest"),
  },
  jest: {
    // In Jest's own process, tests see these flags as theirs, and one that exits takes the whole report with it.
    run: ({ options }, files) =>
      `jest --ci --json --outputFile="$CORTEX_REPORT" --coverage=false --forceExit ${words(options, options.includes("--runInBand") ? [] : ["--maxWorkers=2"], ["--runTestsByPath"], files)}`,
    agentMayRun: viaPackages("jest"),
  },
  mocha: {
    reporter: "mocha-reporter.cjs",
    // Mocha's own two seconds would fail sound tests on a busy machine.
    run: ({ options }, files) => `mocha --reporter "$here/mocha-reporter.cjs" --timeout 20000 ${words(options, files)}`,
    agentMayRun: viaPackages("mocha"),
  },
  ava: {
    // With TAP, AVA sends what tests print to stderr.
    run: ({ options }, files) => `ava --tap --timeout=2m ${words(options, files)} | tee "$CORTEX_REPORT"`,
    agentMayRun: viaPackages("ava"),
  },
  "node:test": {
    reporter: "node-reporter.mjs",
    run: ({ options }, files) =>
      `node --test --test-reporter="$here/node-reporter.mjs" --test-reporter-destination="$CORTEX_REPORT" --test-reporter=dot --test-reporter-destination=stdout ${words(options, files)}`,
    agentMayRun: ["npm test", "node --test"],
  },
  pytest: {
    reporter: "run-pytest.py",
    run: ({ options }, files) =>
      `${python} "$here/run-pytest.py" -q --tb=short --rootdir=. -o addopts= -p no:cacheprovider --continue-on-collection-errors ${words(options, files)}`,
    agentMayRun: ["pytest", "uv run pytest", ...viaPython("pytest")],
  },
  unittest: {
    reporter: "run-unittest.py",
    run: (_, files) => `${python} "$here/run-unittest.py" ${words(files)}`,
    agentMayRun: viaPython("unittest"),
  },
  "go test": {
    run: (_, files) =>
      `go test -json -count=1 -vet=off ${words([...new Set(files.map((file) => `./${posix.dirname(file)}`))])} > "$CORTEX_REPORT"`,
    agentMayRun: ["go test"],
  },
  "cargo test": {
    // Each test program would truncate a log file, so they all write to one pipe.
    run: ({ options }) =>
      `cargo test --no-fail-fast ${words(options)} -- --logfile /dev/fd/3 3>&1 1>&2 | cat > "$CORTEX_REPORT"`,
    agentMayRun: ["cargo test"],
  },
  command: { run: runGiven, agentMayRun: [] },
}

export const reporterOf = (runner: Runner): string | undefined => recipes[runner.name].reporter

export const agentCommandsOf = ({ name, command }: Runner): ReadonlyArray<string> =>
  name === "command"
    ? [command.replace(/\s*(\S*(\{tests\}|CORTEX_REPORT)|[|;&<>])[^]*/, "")]
    : recipes[name].agentMayRun

/** check.sh: puts the hidden tests in place, then runs `tests`, which are named relative to the runner's folder. */
export const checkScript = (
  runner: Runner,
  install: ReadonlyArray<string>,
  tests: ReadonlyArray<string>,
): BundledFile => {
  const usesPackages = [...nodeRunners, "command"].includes(runner.name)
  const script = [
    "#!/usr/bin/env bash",
    "# With a tests.json beside this file, the report in $CORTEX_REPORT decides, not the exit status.",
    "set -euo pipefail",
    'here=$(cd "$(dirname "$0")" && pwd)',
    'export CI=true CORTEX_REPORT="${CORTEX_REPORT:-$(mktemp)}"',
    ...install,
    ...(runner.folder === "." ? [] : ['PATH="$PWD/node_modules/.bin:$PATH"', `cd ${shellWord(`./${runner.folder}`)}`]),
    ...(usesPackages ? ['PATH="$PWD/node_modules/.bin:$PATH"'] : []),
    ...runner.variables.map(([name, value]) => `export ${name}=${shellWord(value)}`),
    // Before the fix, a hidden test may not compile; the report then shows it.
    ...(runner.build ? ["npm run build || true"] : []),
    recipes[runner.name].run(
      runner,
      tests.map((test) => (test.startsWith("-") ? `./${test}` : test)),
    ),
  ]
  return textFile("check.sh", `${script.join("\n")}\n`, true)
}
