// Manifests mix the project's own facts, which an agent may change, with its test runner's configuration.
import { basename } from "node:path"
import * as Either from "effect/Either"
import * as Toml from "smol-toml"
import { fieldAt, fieldsIn } from "../agent/fields.js"

type Table = Record<string, unknown>
type Key = ReadonlyArray<string>

interface Format {
  readonly parse: (text: string) => unknown
  readonly print: (table: Table) => string
  readonly guarded: (before: Table, after: Table) => ReadonlyArray<Key>
}

const packageJson: Format = {
  parse: (text) => JSON.parse(text || "{}"),
  print: (table) => `${JSON.stringify(table, null, 2)}\n`,
  guarded: (before) => [
    ..."jest vitest mocha ava tap c8 nyc babel eslintConfig prettier config".split(" ").map((key) => [key]),
    // A test script can call any other, and npm runs the "pre" and "post" of each.
    ...["test", ...Object.keys(fieldsIn(before.scripts))].flatMap((name) =>
      ["", "pre", "post"].map((prefix) => ["scripts", prefix + name]),
    ),
  ],
}

const pyproject: Format = {
  parse: (text) => Toml.parse(text),
  print: (table) => `${Toml.stringify(table)}\n`,
  guarded: () => [
    ..."pytest coverage tox ruff mypy pylint hatch".split(" ").map((tool) => ["tool", tool]),
    ["project", "entry-points", "pytest11"],
  ],
}

/** Sections are kept as text. */
const setupCfg: Format = {
  parse: (text) =>
    Object.fromEntries(text.split(/^(?=\[)/m).map((part) => [/^\[(.*?)\]/.exec(part)?.[1] ?? "", part.trimEnd()])),
  print: (table) => `${Object.values(table).join("\n\n")}\n`,
  guarded: (before, after) =>
    Object.keys({ ...before, ...after }).flatMap((name) =>
      /pytest|coverage|flake8|mypy|tox/.test(name) ? [[name]] : [],
    ),
}

const formats = new Map([
  ["package.json", packageJson],
  ["pyproject.toml", pyproject],
  ["setup.cfg", setupCfg],
])

export const isManifest = (path: string): boolean => formats.has(basename(path))

const write = (table: Table, [name = "", ...rest]: Key, value: unknown): Table => {
  if (rest.length > 0) return { ...table, [name]: write(fieldsIn(table[name]), rest, value) }
  if (value !== undefined) return { ...table, [name]: value }
  return Object.fromEntries(Object.entries(table).filter(([other]) => other !== name))
}

export interface Versions {
  readonly before: string
  readonly after: string
  /** As the task's own fix leaves it. */
  readonly fixed: string
}

/**
 * The agent's manifest with the runner's keys put back, except those that the fix changes too.
 * One that the agent left unreadable goes back whole, since a runner might read what we cannot.
 */
export const restoreRunnerKeys = (path: string, versions: Versions): string => {
  const format = formats.get(basename(path))
  if (format === undefined) return versions.after
  const parse = (text: string) => Either.getOrUndefined(Either.try(() => fieldsIn(format.parse(text))))
  const [before = {}, after, fixed = before] = [versions.before, versions.after, versions.fixed].map(parse)
  if (after === undefined) return versions.before
  const differs = (table: Table, key: Key) =>
    JSON.stringify(fieldAt(table, ...key)) !== JSON.stringify(fieldAt(before, ...key))
  const tampered = format.guarded(before, after).filter((key) => differs(after, key) && !differs(fixed, key))
  if (tampered.length === 0) return versions.after
  return format.print(tampered.reduce((table, key) => write(table, key, fieldAt(before, ...key)), after))
}
