// A real repository with two tasks, whose scripted agent checks in with the test before each run.
import { readdirSync, readFileSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { onTestFinished, vi } from "vitest"
import { rule } from "./fakeShop.js"
import { sandbox } from "./sandbox.js"

export const eventually = (condition) => vi.waitFor(condition, { timeout: 120_000, interval: 50 })

/** Counts agent runs from outside their sandboxes, and can hold them up. */
const turnstile = async () => {
  const gate = { runs: 0, openUpTo: Infinity, waiting: 0, held: [] }
  gate.release = () => {
    gate.openUpTo = Infinity
    for (const response of gate.held.splice(0)) response.end()
  }
  const server = createServer((_, response) =>
    ++gate.runs <= gate.openUpTo ? response.end() : (gate.waiting++, gate.held.push(response)),
  )
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve))
  onTestFinished(() => void (server.closeAllConnections(), server.close()))
  return Object.assign(gate, { port: server.address().port })
}

export const gatedRepository = async (settings = {}) => {
  const repo = sandbox({ name: "my repo é" })
  const gate = await turnstile()
  const ids = ["01", "02"]
  const base = repo.commit(Object.fromEntries(ids.map((id) => [`src/${id}.txt`, "broken\n"])))
  for (const id of ids) {
    repo.write({
      [`.evolve/tasks/${id}/task.yaml`]: `id: ${id}\ntitle: Part ${id}: mend it\nbase_sha: ${base.slice(0, 7)}\n`,
      [`.evolve/tasks/${id}/prompt.txt`]: id,
      [`.evolve/tasks/${id}/check.sh`]: `grep -q fixed src/${id}.txt\n`,
      [`.evolve/tasks/${id}/fix.patch`]: `--- a/src/${id}.txt\n+++ b/src/${id}.txt\n@@ -1 +1 @@\n-broken\n+fixed\n`,
    })
  }
  repo.write({
    ".evolve/candidate/helpful/RULE.md": rule("HELP"),
    ".evolve/agent.sh": `#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/${gate.port}; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; read -r _ <&3
if grep -rqs HELP .claude CLAUDE.md; then echo fixed > "src/$(cat).txt"; fi
echo "{\\"rules\\": [$([ -e .claude/rules/helpful.md ] && echo '"helpful"')], \\"cost_usd\\": 0.1}"
`,
  })
  repo.configure({
    agent: { name: "command", command: [".evolve/agent.sh"], reports: ["loading", "cost"] },
    ...settings,
  })
  const rows = () =>
    readdirSync(join(repo.root, ".evolve/runs"))
      .filter((name) => name.endsWith(".jsonl"))
      .flatMap((name) =>
        readFileSync(join(repo.root, ".evolve/runs", name), "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line)),
      )
      .filter((record) => record.v)
  return { ...repo, gate, rows }
}
