import { join } from "node:path"
import * as Effect from "effect/Effect"
import { claudeArguments, HOOK_LOG_VARIABLE } from "../../domain/agent/claudeLaunch.js"
import { readClaudeStream } from "../../domain/agent/claudeStream.js"
import { layoutOf } from "../../domain/agent/layout.js"
import { isOlder } from "../../domain/agent/Run.js"
import { withheldFromShell } from "../../domain/agent/variables.js"
import { hashBundle, textFile, under } from "../../domain/files/Bundle.js"
import { parseRecord } from "../../domain/files/jsonLines.js"
import { itemsOf } from "../../domain/routing/Item.js"
import { withoutSecrets } from "../../domain/secrets/mask.js"
import type { AgentSettings } from "../../domain/settings/agent.js"
import { AgentUnavailable } from "../../services/ports/Agent.js"
import { type Adapter, runInBox } from "./Adapter.js"
import { claudeAccount, claudeFolder, variablesIn } from "./claudeAccount.js"
import {
  ask,
  findInstallation,
  type Installation,
  readFields,
  readPersonal,
  startingFolder,
  versionOf,
} from "./installation.js"

const unavailable = (problem: string, remedy: string) => new AgentUnavailable({ agent: "claude", problem, remedy })

/** Personal settings that shape the agent's work. The others hold logins, or concern the terminal. */
const PERSONAL_KEYS = ["model", "effortLevel", "alwaysThinkingEnabled", "outputStyle", "language", "hooks"]

const CHOOSES_MODEL = /^ANTHROPIC_(\w+_)?MODEL$/

const personalFiles = Effect.fn("personalFiles")(function* (agent: AgentSettings) {
  if (!agent.personal_settings) return []
  const folder = yield* claudeFolder
  const settings = yield* readFields(join(folder, "settings.json"))
  const kept = {
    ...Object.fromEntries(PERSONAL_KEYS.map((key) => [key, settings[key]])),
    env: withoutSecrets(variablesIn(settings)),
  }
  const files = yield* readPersonal(agent, folder, [
    "CLAUDE.md",
    "rules",
    "skills",
    "agents",
    "commands",
    "output-styles",
  ])
  return [...files, textFile("settings.json", JSON.stringify(kept))]
})

const requireLogin = Effect.fn("requireLogin")(function* (agent: AgentSettings, { program, isScript }: Installation) {
  // A wrapper script may bring a login of its own, and so may an organisation's managed settings.
  if (isScript || (yield* claudeAccount(agent)).hasLogin) return
  const { output } = yield* ask([program, "auth", "status"])
  if (parseRecord(output.stdout.toString())?.loggedIn !== false) return
  yield* unavailable("it is not logged in", "Run `claude` and log in, or set ANTHROPIC_API_KEY.")
})

export const claudeAdapter: Adapter = Effect.fn("claudeAdapter")(function* ({ agent, environment }) {
  const install = "Install it with `npm install -g @anthropic-ai/claude-code`, or name another agent in agent.name."
  const installation = yield* findInstallation(agent, "claude", install)
  const version = yield* versionOf("claude", installation)
  if (isOlder(version, environment.min_claude_version)) {
    return yield* unavailable(
      `version ${version} is older than environment.min_claude_version, ${environment.min_claude_version}`,
      "Run `claude update`.",
    )
  }
  yield* requireLogin(agent, installation)
  const personal = yield* personalFiles(agent)
  const models = Object.entries((yield* claudeAccount(agent)).env).filter(([name]) => CHOOSES_MODEL.test(name))
  const setup = hashBundle([...personal, ...models.map(([name, model = ""]) => textFile(`env/${name}`, model))])
  const repository = join(yield* startingFolder, ".claude")
  const userSettings = yield* Effect.forEach(
    [
      join(yield* claudeFolder, "settings.json"),
      join(repository, "settings.json"),
      join(repository, "settings.local.json"),
    ],
    readFields,
  )

  return {
    identity: { name: "claude", version, reportsLoading: true, reportsCost: true, setup },
    programs: [installation.program],
    run: Effect.fn("claudeAdapter.run")(function* (
      box,
      { prompt, harness, timeoutMs, testCommands = [], tools = true },
    ) {
      const account = yield* claudeAccount(agent)
      const unset = withheldFromShell(account.env, agent).map((name) => `unset ${name}\n`)
      const shellStart = textFile("shell.sh", unset.join(""))
      yield* box.writeScratch([...under("claude", personal), shellStart])
      const fitsArgument = !prompt.startsWith("-") && !prompt.includes("\0") && prompt.length < 30_000
      const options = claudeArguments({
        root: box.root,
        harness,
        permissionMode: environment.permission_mode,
        personal: agent.personal_settings,
        tools,
        confined: box.isolation === "bubblewrap",
        testCommands,
        userSettings,
      })
      const argv = [installation.program, "-p", ...(fitsArgument ? [prompt] : []), ...options]
      const run = yield* runInBox(box, {
        argv,
        stdin: fitsArgument ? undefined : prompt,
        env: {
          // The engine retries with longer waits; a request that hangs must fail before the rollout times out.
          CLAUDE_CODE_MAX_RETRIES: "2",
          API_TIMEOUT_MS: String(Math.ceil(Math.max(timeoutMs / 3, 1000))),
          ...environment.rollout_env,
          ...account.env,
          CLAUDE_CONFIG_DIR: join(box.scratch, "claude"),
          CLAUDE_ENV_FILE: join(box.scratch, shellStart.path),
          CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
          CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
          CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
          [HOOK_LOG_VARIABLE]: join(box.scratch, "instructions.jsonl"),
        },
        expose: [...installation.expose, ...account.expose],
        timeoutMs,
        // Claude Code reports what it has spent when interrupted, but not when it is ended.
        stopSignal: "SIGINT",
      })
      const { modelMissing, ...report } = readClaudeStream(run, {
        root: box.root,
        prompt,
        items: itemsOf(harness.files, layoutOf(agent)),
        hookLog: yield* box.readScratch("instructions.jsonl"),
      })
      if (!modelMissing) return report
      return yield* unavailable(
        `the API does not offer the model "${report.model ?? harness.model}"`,
        "Set baseline.model in .evolve/config.yaml to one that your account can use.",
      )
    }),
  }
})
