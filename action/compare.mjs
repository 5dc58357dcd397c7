// The Action's last step. It runs in a throwaway checkout of the base, whose tasks, checks and settings do the grading.
import { execFileSync, spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { appendFileSync, existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { parseDocument } from "yaml"
import { startForwarder } from "./forwarder.mjs"

const CORTEX = join(import.meta.dirname, "../dist/cli/cortex.js")
const CONFIG = ".evolve/config.yaml"
const PRIVATE = /^(INPUT_|ANTHROPIC_|CLAUDE_|ACTIONS_|GITHUB_|GH_TOKEN$|CORTEX_QUEUE$)/

const job = process.env
const key = (job.INPUT_KEY ?? "").trim()
const env = Object.fromEntries(
  Object.entries(job).filter(([name, value]) => !PRIVATE.test(name) && !value.includes(key)),
)

const summarise = (markdown) => appendFileSync(job.GITHUB_STEP_SUMMARY, markdown)
const output = (name, value) => appendFileSync(job.GITHUB_OUTPUT, `${name}=${value}\n`)

const cortex = async (args, more = {}) => {
  const child = spawn(process.execPath, [CORTEX, ...args], {
    env: { ...env, ...more },
    stdio: ["ignore", "pipe", "inherit"],
  })
  const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, "close")])
  return { stdout, code: code ?? 1 }
}

/** The commit that merging would give, so that a branch behind its base is judged on its own edits. No file is checked out. */
const merged = (head) => {
  if (!/^[0-9a-f]{40,64}$/.test(head)) throw new Error("The event names no pull request.")
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=cortex", "-c", "user.email=cortex@localhost", ...args], {
      env,
      encoding: "utf8",
    }).trim()
  try {
    return git("commit-tree", "-m", "merge", git("merge-tree", "--write-tree", "HEAD", head))
  } catch {
    throw new Error("The pull request cannot be merged into its base. Resolve its conflicts.")
  }
}

/** Without bubblewrap, an agent could read the key from this process. */
const requireBubblewrap = () => {
  if (!existsSync(CONFIG))
    throw new Error(`The base branch has no ${CONFIG}. Run \`cortex init\` and \`cortex mine\`, and commit the result.`)
  const config = parseDocument(readFileSync(CONFIG, "utf8")).toJS() ?? {}
  writeFileSync(CONFIG, JSON.stringify({ ...config, environment: { ...config.environment, isolation: "bubblewrap" } }))
}

const compare = async () => {
  const maxRequests = Number(job.INPUT_MAX_REQUESTS)
  if (key === "") throw new Error("anthropic-api-key is empty. A pull_request event from a fork gets no secrets.")
  if (!(maxRequests >= 1)) throw new Error("max-requests takes a number from 1.")
  const ref = merged(job.INPUT_HEAD)
  requireBubblewrap()
  const forwarder = await startForwarder({ apiUrl: job.INPUT_API_URL, key, maxRequests })
  const limits = [
    "--budget-usd",
    job.INPUT_BUDGET_USD,
    "--max-runs",
    job.INPUT_MAX_RUNS,
    "--require",
    job.INPUT_REQUIRE,
  ]
  const { stdout, code } = await cortex(["compare", "--base-ref", "HEAD", "--ref", ref, ...limits, "--json"], {
    ANTHROPIC_BASE_URL: forwarder.url,
    ANTHROPIC_API_KEY: forwarder.token,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  }).finally(forwarder.close)

  const { error, file, verdict } = JSON.parse(stdout)
  if (error?.message.startsWith("Both arms are the same")) {
    summarise("## UNCHANGED\n\nThe pull request does not change the harness, so nothing was spent.\n")
    output("verdict", "UNCHANGED")
    return 0
  }
  if (error && error._tag !== "ExperimentPaused")
    throw new Error("Cortex refused the comparison. The job's log says why.")

  const report = (...args) => cortex(["report", ...(file ? [file] : []), "--require", job.INPUT_REQUIRE, ...args])
  const reports = mkdtempSync(join(job.RUNNER_TEMP, "cortex-reports-"))
  summarise((await report("--format", "markdown")).stdout)
  for (const name of ["report.html", "junit.xml"]) await report("--out", join(reports, name))
  output("verdict", verdict ?? "RERUN")
  output("reports", reports)
  return code
}

// Progress can quote the pull request, whose text must not pass for a workflow command.
const resume = randomUUID()
console.error(`::stop-commands::${resume}`)
process.exitCode = await compare().catch(({ message }) => {
  console.error(message)
  summarise(`## No verdict\n\n${message}\n`)
  return 1
})
console.error(`::${resume}::`)
