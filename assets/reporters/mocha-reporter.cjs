// Writes a JSON line for each test to $CORTEX_REPORT, which nothing that a test prints can reach.
const { appendFileSync } = require("fs")
const { relative } = require("path")

const report = process.env.CORTEX_REPORT
const root = process.cwd()

const titles = (node) => (node ? [...titles(node.parent), node.title].filter(Boolean) : [])

module.exports = function CortexReporter(runner) {
  const record = (status) => (test, error) => {
    const id = [relative(root, test.file || root), ...titles(test)].join(" > ")
    appendFileSync(report, JSON.stringify({ id, status }) + "\n")
    if (status === "fail") console.log(`FAIL ${id}\n${error && error.message}`)
  }
  runner.on("pass", record("pass"))
  runner.on("fail", record("fail"))
  runner.on("pending", record("skip"))
  // A timer or socket that a test leaves open would keep Mocha running.
  runner.on("end", () => setTimeout(() => process.exit(runner.failures ? 1 : 0), 1000).unref())
}
