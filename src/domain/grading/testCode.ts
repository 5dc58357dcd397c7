import { basename } from "node:path"

const sourceFile =
  /\.([cm]?[jt]sx?|vue|svelte|coffee|py|rb|go|rs|java|kts?|scala|groovy|cs|fs|php|swift|dart|exs?|erl|hs|ml|clj[sc]?|lua|pl|t|r|jl|zig|c|cc|cpp|cxx|h|hpp|m|mm|sh|bash|bats)$/i
const testName = /^test_|[._](test|spec)\.[^.]+$|\.(test|spec)(-d)?\.|^conftest\.py$|^tests?\.([cm]?[jt]s|py)$/
const testClass = /Tests?\.(java|kt|cs)$/
const testFolder = /(^|\/)([Tt]ests?|spec|__tests__)\//
const dataFolder = /(^|\/)(__snapshots__|__fixtures__|testdata)\/|\.snap$/

/** A source file with a test's name, or in a folder of tests. */
export const isTestCode = (path: string): boolean =>
  sourceFile.test(path) && (testName.test(basename(path)) || testClass.test(path) || testFolder.test(path))

/** What tests compare against: fixtures, golden files and snapshots. */
export const isTestData = (path: string): boolean =>
  !isTestCode(path) && (testFolder.test(path) || dataFolder.test(path))
