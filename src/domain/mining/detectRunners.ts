import { posix } from "node:path"
import { foldersAbove } from "../files/Bundle.js"
import { dependenciesOf, hasScript, nodeRunners, runnerIn, settingsIn, testScriptCommands } from "./packageScripts.js"
import { pytestOptions } from "./pytestOptions.js"
import { plainRunner, type Runner } from "./Runner.js"

/** Files of one commit by path, as far as they exist: the changed tests and what `manifestsFor` names. */
export type Files = ReadonlyMap<string, string>

const pythonConfig = ["pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py"]
const manifests = ["package.json", "go.mod", "Cargo.toml", "conftest.py", ...pythonConfig]

const outwardFrom = (path: string): ReadonlyArray<string> => [".", ...foldersAbove(path)].toReversed()

export const manifestsFor = (test: string): ReadonlyArray<string> =>
  outwardFrom(test).flatMap((folder) => manifests.map((name) => posix.join(folder, name)))

const nearest = (test: string, files: Files, names: ReadonlyArray<string>) =>
  outwardFrom(test).find((folder) => names.some((name) => files.has(posix.join(folder, name))))

const imported = [
  ["vitest", /["']vitest["']/],
  ["node:test", /["']node:test["']/],
  ["ava", /(from |require\()["']ava["']/],
  ["jest", /["']@jest\/globals["']/],
] as const

const nodeRunner = (test: string, files: Files): ReadonlyArray<Runner> => {
  const text = files.get(test) ?? ""
  const packages = outwardFrom(test).flatMap((folder) => {
    const manifest = files.get(posix.join(folder, "package.json"))
    return manifest === undefined ? [] : [{ folder, manifest, commands: testScriptCommands(manifest) }]
  })
  const name =
    imported.find(([, pattern]) => pattern.test(text))?.[0] ??
    packages.flatMap(({ commands }) => commands.map(runnerIn)).find(Boolean) ??
    nodeRunners.find((runner) => packages.some(({ manifest }) => dependenciesOf(manifest).includes(runner)))
  if (name === undefined) return []
  const home =
    packages.find(({ commands }) => commands.some((words) => runnerIn(words) === name)) ??
    packages.find(({ manifest }) => dependenciesOf(manifest).includes(name)) ??
    packages.at(-1)
  const commands = home?.commands ?? []
  const at = commands.findIndex((words) => runnerIn(words) === name)
  const compiles = commands
    .slice(0, Math.max(at, 0))
    .some(
      (words) =>
        /^(tsc|tsup|rollup|babel|esbuild|unbuild|webpack)$/.test(words[0] ?? "") && !words.includes("--noEmit"),
    )
  const build = hasScript(home?.manifest, "build") && (compiles || /["'][./]+\/(dist|build)\b/.test(text))
  return [{ ...plainRunner(name, home?.folder), ...settingsIn(commands[at] ?? [], name), build }]
}

const pythonRunners = (test: string, files: Files): ReadonlyArray<Runner> => {
  const folder = nearest(test, files, pythonConfig)
  const text = files.get(test) ?? ""
  const config = pythonConfig.map((name) => [name, files.get(posix.join(folder ?? ".", name)) ?? ""] as const)
  const pytest = { ...plainRunner("pytest", folder), options: pytestOptions(config) }
  if (!/\bunittest\b|TestCase\b/.test(text) || /^\s*(import|from) pytest\b/m.test(text)) return [pytest]
  const unittest = plainRunner("unittest", folder)
  const prefersPytest =
    config.some(([, settings]) => settings.includes("pytest")) ||
    nearest(test, files, ["conftest.py", "pytest.ini"]) !== undefined
  return prefersPytest ? [pytest, unittest] : [unittest, pytest]
}

/** The runners that could run a test file at its commit, likeliest first. */
export const detectRunners = (test: string, files: Files): ReadonlyArray<Runner> => {
  if (/\.[cm]?[jt]sx?$/.test(test)) return nodeRunner(test, files)
  if (test.endsWith(".py")) return pythonRunners(test, files)
  const [name, manifest] = test.endsWith(".go")
    ? (["go test", "go.mod"] as const)
    : (["cargo test", "Cargo.toml"] as const)
  const folder = /\.(go|rs)$/.test(test) ? nearest(test, files, [manifest]) : undefined
  return folder === undefined
    ? []
    : [{ ...plainRunner(name, folder), options: name === "cargo test" ? ["--tests"] : [] }]
}
