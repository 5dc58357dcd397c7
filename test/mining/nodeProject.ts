// Small repositories whose history holds one fix, for each test runner.
import { sandbox } from "../support/sandbox.js"

export const nodeTest = (name, body) =>
  `require("node:test")(${JSON.stringify(name)}, () => { const assert = require("node:assert"), lib = require("../src/lib.js"); ${body} })\n`

export const brokenLib = "exports.double = (n) => n * 2\nexports.add = (a, b) => a - b\n"
export const fixedLib = brokenLib.replace("a - b", "a + b")

/** A node:test project whose newest commit fixes `add` and tests it. */
export const nodeProject = (settings = {}, options = {}) => {
  const box = sandbox(options)
  box.configure(settings)
  const base = box.commit({
    ".gitignore": ".evolve\n",
    "package.json": JSON.stringify({ name: "lib", scripts: { test: "node --test" } }),
    "src/lib.js": brokenLib,
    "test/double.test.js": nodeTest("doubles", "assert.equal(lib.double(2), 4)"),
  })
  const fix = box.commit(
    {
      "src/lib.js": fixedLib,
      "test/it's added.test.js": nodeTest("adds two numbers", "assert.equal(lib.add(1, 2), 3)"),
    },
    "Sums come out wrong (#12)\n\nUse `a + b` there.\n\nSigned-off-by: test <test@example.com>",
  )
  return { ...box, base, fix }
}
