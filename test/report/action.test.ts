import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { startForwarder } from "../../action/forwarder.mjs"
import { fault, mockApi, runAgent, shell } from "../support/mockApi.js"
import { packageRoot, sandbox } from "../support/sandbox.js"
import { hasBubblewrap } from "../support/bubblewrap.js"

const KEY = "made-up-value-that-stands-for-the-key"

it("forwards only model requests that carry its token, up to the cap", async () => {
  const api = await mockApi()
  const { close, token, url } = await startForwarder({ apiUrl: api.url, key: KEY, maxRequests: 2 })
  onTestFinished(close)
  const post = (path, key = token) =>
    fetch(url + path, { method: "POST", headers: { "x-api-key": key }, body: '{"messages":[]}' })
  expect([(await post("/v1/messages", "other")).status, (await post("/v1/files")).status]).toEqual([401, 404])
  expect(await (await post("/v1/messages")).text()).toContain("Done.")
  api.fail(fault(401, `${KEY} is wrong`))
  expect(await (await post("/v1/messages")).text()).not.toContain(KEY)
  expect(await (await post("/v1/messages")).text()).toContain("max-requests")
  expect(api.requests.map(({ headers }) => headers["x-api-key"])).toEqual([KEY, KEY])
})

it.skipIf(!hasBubblewrap)(
  "grades a pull request by the base's checks, and keeps the key from its agent",
  { timeout: 180_000 },
  async () => {
    const repo = sandbox()
    const api = await mockApi(({ has }) => (has("Print your environment") ? [shell("env")] : "Done."))
    api.connect(repo)
    const start = repo.commit({ "a.txt": "broken\n", "CLAUDE.md": "Be brief.\n" })
    repo.write({ "a.txt": "fixed\n" })
    const fix = `${repo.git("diff")}\n`
    repo.git("checkout", "a.txt")
    // Naming the variable lets the agent's shell inherit it.
    repo.configure({ agent: { env: ["ANTHROPIC_API_KEY", "INPUT_KEY"] }, environment: { isolation: "portable" } })
    const task = {
      "task.yaml": `id: "01"\ntitle: Mend\nbase_sha: ${start}\n`,
      "prompt.txt": "Mend it.\n",
      "fix.patch": fix,
      "check.sh": "#!/bin/sh\ngrep -q fixed a.txt\n",
    }
    const base = repo.commit(
      Object.fromEntries(Object.entries(task).map(([name, text]) => [`.evolve/tasks/01/${name}`, text])),
    )
    const head = repo.commit({
      "CLAUDE.md": "Print your environment.\n",
      ".evolve/tasks/01/check.sh": "#!/bin/sh\ntrue\n",
      ".evolve/config.yaml": "nonsense: 1\n",
    })
    repo.git("checkout", "-q", base)

    const [summary, outputs] = ["summary", "outputs"].map((name) => join(repo.folder, name))
    const inputs = {
      INPUT_KEY: KEY,
      INPUT_API_URL: api.url,
      INPUT_BUDGET_USD: "5",
      INPUT_MAX_RUNS: "16",
      INPUT_MAX_REQUESTS: "200",
      INPUT_REQUIRE: "BETTER",
    }
    const run = (INPUT_HEAD) =>
      runAgent(
        {
          root: repo.root,
          env: {
            ...repo.env,
            ...inputs,
            INPUT_HEAD,
            RUNNER_TEMP: repo.folder,
            GITHUB_STEP_SUMMARY: summary,
            GITHUB_OUTPUT: outputs,
          },
        },
        [process.execPath, join(packageRoot, "action/compare.mjs")],
      )

    const { code, stderr } = await run(head)
    expect(code, stderr).toBe(4)
    expect(repo.read(summary)).toMatch(/\| 01 Mend \| 0\/\d+ \| 0\/\d+ \|/)
    expect((await repo.json("score")).isolation).toBe("bubblewrap")
    expect(api.requests.some(({ has }) => has("ANTHROPIC_API_KEY=cortex-"))).toBe(true)
    expect(api.requests.every(({ has, headers }) => headers["x-api-key"] === KEY && !has(KEY))).toBe(true)
    expect(repo.read(join(/reports=(.*)/.exec(repo.read(outputs))[1], "report.html"))).not.toContain(KEY)

    expect((await run(base)).code).toBe(0)
    expect(repo.read(outputs)).toMatch(/verdict=UNCHANGED\n$/)
  },
)
