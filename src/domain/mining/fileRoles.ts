import { isTestCode, isTestData } from "../grading/testCode.js"

export const codeExtensions = (
  "js jsx mjs cjs ts tsx mts cts vue svelte coffee py pyx go rs c h cc cpp hpp cs java kt scala swift rb php " +
  "ex exs erl hs ml clj dart lua pl pm r jl zig sh bash"
).split(" ")

const code = new RegExp(`\\.(${codeExtensions.join("|")})$`, "i")
const beside = /(^|\/)(docs?|examples?|bench(marks?|es)?|node_modules|\.[^/]+)\//
const tooling = /(^|\/)(\.[^/]*|[^/]*\.config\.[^/]+|setup\.py|noxfile\.py)$|\.d\.[cm]?ts$/

/** Tests, and the data that they read. */
export const isTestMaterial = (path: string): boolean =>
  !beside.test(path) && (isTestCode(path) || isTestData(path) || isFixture(path))

/** Code that tests can exercise, as opposed to documents, examples and tool configuration. */
export const isSource = (path: string): boolean =>
  code.test(path) && !beside.test(path) && !tooling.test(path) && !isTestMaterial(path)

/** Sample programs and inputs, which look like tests by their folder but must not be run as tests. */
export const isFixture = (path: string): boolean =>
  /(^|\/)(testdata|test[-_]data|fixtures?[^/]*|__(snapshots|fixtures|mocks)__)\//.test(path)
