import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { parse, stringify } from "smol-toml"
import { codexAccount, codexRolloutConfig, tokenCommandOf } from "../../domain/agent/codexLaunch.js"
import { readCodexStream } from "../../domain/agent/codexStream.js"
import { textIn } from "../../domain/agent/fields.js"
import { agentHomes } from "../../domain/agent/homes.js"
import { layoutOf } from "../../domain/agent/layout.js"
import { agentVariables, filesNamedBy, withheldFromShell } from "../../domain/agent/variables.js"
import { hashBundle, textFile, under } from "../../domain/files/Bundle.js"
import { fingerprintOf } from "../../domain/files/digest.js"
import { itemsOf } from "../../domain/routing/Item.js"
import { bubblewrapRemedy } from "../../domain/workspace/bubblewrapRemedy.js"
import { readOptional } from "../../services/files.js"
import { AgentUnavailable } from "../../services/ports/Agent.js"
import { Host } from "../../services/ports/Host.js"
import type { Box } from "../../services/ports/Workspace.js"
import { type Adapter, runInBox } from "./Adapter.js"
import { ask, findInstallation, readFields, readPersonal, versionOf } from "./installation.js"

const unavailable = (problem: string, remedy: string) => new AgentUnavailable({ agent: "codex", problem, remedy })

/**
 * Codex's sandbox needs the same user namespaces as ours. Without them it fails every command and patch, reports none
 * of that, and exits with 0.
 */
const requireSandbox = Effect.fn("requireSandbox")(function* (box: Box, program: string) {
  const env = { CODEX_HOME: join(box.scratch, "codex") }
  const { exitCode, stderr } = yield* runInBox(box, {
    argv: [program, "sandbox", "--", "true"],
    env,
    timeoutMs: 60_000,
  })
  const complaint = /^(bwrap|sandbox-exec): .*/m.exec(stderr)?.[0]
  if (exitCode === 0 || complaint === undefined) return
  const remedy = complaint.startsWith("bwrap") ? bubblewrapRemedy(complaint) : "Run Cortex outside any other sandbox."
  return yield* unavailable(`its sandbox cannot start here (${complaint})`, remedy)
})

export const codexAdapter: Adapter = Effect.fn("codexAdapter")(function* ({ agent }) {
  const host = yield* Host
  const folder = agentHomes(host).codex
  const installation = yield* findInstallation(agent, "codex", "Install it with `npm install -g @openai/codex`.")
  const version = yield* versionOf("codex", installation)
  const configFile = join(folder, "config.toml")
  const toml = (yield* readOptional(configFile)) ?? ""
  const written = yield* Effect.try({
    try: () => parse(toml),
    catch: () => unavailable(`${configFile} is not valid TOML`, "Correct it; `codex` shows the faulty line."),
  })
  const tokenCommand = tokenCommandOf(written)
  // Read anew for each rollout, since the user's own sessions renew the login.
  const readAccount = Effect.gen(function* () {
    const printed = tokenCommand && (yield* ask(tokenCommand.argv, resolve(folder, tokenCommand.folder)))
    return codexAccount(written, yield* readFields(join(folder, "auth.json")), host.env, printed?.answer)
  })
  const { config, hasLogin } = yield* readAccount
  if (!hasLogin) {
    return yield* unavailable(
      "it has no login",
      tokenCommand
        ? `Check that the provider's auth.command in ${configFile} prints a token.`
        : `Run \`codex login\`, or set CODEX_API_KEY or the variable that env_key names in ${configFile}.`,
    )
  }
  const personal = [
    ...(yield* readPersonal(agent, join(host.home, ".agents"), ["skills"])),
    ...(yield* readPersonal(agent, folder, ["AGENTS.md", "AGENTS.override.md", "skills"])),
  ].filter(({ path }) => !path.startsWith("skills/.system/"))
  const network = agentVariables(host.env, agent, (name) => name === "CODEX_CA_CERTIFICATE")
  const setup = fingerprintOf([
    hashBundle(personal),
    written.model_provider,
    config.model,
    config.model_reasoning_effort,
  ])

  let sandboxWorks = false

  return {
    identity: { name: "codex", version, reportsLoading: true, reportsCost: false, setup },
    programs: [installation.program],
    run: Effect.fn("codexAdapter.run")(function* (box, { prompt, harness, timeoutMs, tools = true }) {
      const account = yield* readAccount
      const trusted = harness.files.some(({ path }) => path.startsWith(".codex/"))
      const rollout = codexRolloutConfig(box.root, tools, trusted, withheldFromShell(account.env, agent))
      const settings = stringify({ ...account.config, ...rollout })
      yield* box.writeScratch(under("codex", [...personal, textFile("config.toml", settings)]))
      if (tools && box.isolation === "portable" && !sandboxWorks) {
        yield* requireSandbox(box, installation.program)
        sandboxWorks = true
      }
      // Codex's own sandbox cannot nest in bubblewrap, which already confines it.
      const sandbox = box.isolation === "bubblewrap" ? "danger-full-access" : "workspace-write"
      const run = yield* runInBox(box, {
        argv: [
          [installation.program, "exec", "--json", "--ephemeral", "--skip-git-repo-check"],
          ["--sandbox", tools ? sandbox : "read-only"],
          harness.model === "" ? [] : ["--model", harness.model],
          "-",
        ].flat(),
        stdin: prompt,
        env: { ...network, ...account.env, CODEX_HOME: join(box.scratch, "codex") },
        expose: [...installation.expose, ...filesNamedBy(network)],
        timeoutMs,
      })
      const report = readCodexStream(run, prompt, itemsOf(harness.files, layoutOf(agent)))
      return { ...report, version, model: harness.model || textIn(config.model) || null }
    }),
  }
})
