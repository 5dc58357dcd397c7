import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { type Fields, fieldsIn, textIn } from "../../domain/agent/fields.js"
import { agentHomes } from "../../domain/agent/homes.js"
import { agentVariables, filesNamedBy, type Variables } from "../../domain/agent/variables.js"
import { sha256 } from "../../domain/files/digest.js"
import { parseRecord } from "../../domain/files/jsonLines.js"
import type { AgentSettings } from "../../domain/settings/agent.js"
import { Host } from "../../services/ports/Host.js"
import { ask, readFields } from "./installation.js"
import { parseSwitch } from "../../domain/files/parseSwitch.js"

export const claudeFolder = Effect.map(Host, (host) => agentHomes(host).claude)

/** The `env` block of a settings file. */
export const variablesIn = (settings: Fields): Variables =>
  Object.fromEntries(Object.entries(fieldsIn(settings.env)).map(([name, value]) => [name, String(value)]))

const LOGIN_VARIABLES = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"]

const CONNECTION =
  /^(ANTHROPIC_\w+|CLAUDE_CODE_(OAUTH_TOKEN|CLIENT_\w+|(USE|SKIP)_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_AWS|ANTHROPIC_GOOGLE_CLOUD)\w*|DISABLE_EXPERIMENTAL_BETAS)|DISABLE_PROMPT_CACHING\w*)$/

/** Each cloud's variables and login files go to the agent only when Claude Code is set to use that cloud. */
const clouds = [
  {
    switches: ["BEDROCK", "MANTLE", "ANTHROPIC_AWS"],
    variables: /^AWS_/,
    files: { AWS_CONFIG_FILE: ".aws/config", AWS_SHARED_CREDENTIALS_FILE: ".aws/credentials" },
  },
  {
    switches: ["VERTEX", "ANTHROPIC_GOOGLE_CLOUD"],
    variables: /^(CLOUD_ML_REGION|VERTEX_REGION_\w+|GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_\w+)|GCLOUD_PROJECT)$/,
    files: { GOOGLE_APPLICATION_CREDENTIALS: ".config/gcloud/application_default_credentials.json" },
  },
  { switches: ["FOUNDRY"], variables: /^AZURE_/, files: {} },
]

const fromKeychain = Effect.fn("fromKeychain")(function* (entry: string) {
  const { env, platform } = yield* Host
  if (platform !== "darwin") return ""
  const service = env.CLAUDE_CONFIG_DIR ? `${entry}-${sha256(env.CLAUDE_CONFIG_DIR).slice(0, 8)}` : entry
  return (yield* ask(["/usr/bin/security", "find-generic-password", "-s", service, "-w"])).answer ?? ""
})

/**
 * The login that Claude Code has saved, as a variable. Of a subscription it takes only the short-lived access token:
 * the refresh token rotates when used, so a copy of it would log the user out.
 */
const savedLogin = Effect.fn("savedLogin")(function* (folder: string, settings: Fields) {
  const { env, home } = yield* Host
  if (settings.apiKeyHelper) {
    const { answer } = yield* ask(["/bin/sh", "-c", textIn(settings.apiKeyHelper)])
    return { ANTHROPIC_API_KEY: answer, ANTHROPIC_AUTH_TOKEN: answer }
  }
  const saved =
    parseRecord(yield* fromKeychain("Claude Code-credentials")) ??
    (yield* readFields(join(folder, ".credentials.json")))
  const accessToken = textIn(fieldsIn(saved.claudeAiOauth).accessToken)
  if (accessToken !== "") return { CLAUDE_CODE_OAUTH_TOKEN: accessToken }
  const state = yield* readFields(join(env.CLAUDE_CONFIG_DIR || home, ".claude.json"))
  return { ANTHROPIC_API_KEY: textIn(state.primaryApiKey) || (yield* fromKeychain("Claude Code")) || undefined }
})

/** How Claude Code reaches its model. It is read anew for each rollout, since the user's own sessions renew logins. */
export const claudeAccount = Effect.fn("claudeAccount")(function* (agent: AgentSettings) {
  const host = yield* Host
  const fs = yield* FileSystem
  const folder = yield* claudeFolder
  const settings = yield* readFields(join(folder, "settings.json"))
  const all: Variables = { ...host.env, ...variablesIn(settings) }
  const used = clouds.filter((cloud) => cloud.switches.some((name) => parseSwitch(all[`CLAUDE_CODE_USE_${name}`])))
  const given = agentVariables(
    all,
    agent,
    (name) => CONNECTION.test(name) || used.some((cloud) => cloud.variables.test(name)),
  )
  const cloudFiles = yield* Effect.filter(
    used.flatMap((cloud) => Object.entries(cloud.files)).map(([name, path]) => [name, join(host.home, path)] as const),
    ([, path]) => fs.exists(path),
  )
  const hasLogin = (env: Variables) => used.length > 0 || LOGIN_VARIABLES.some((name) => env[name])
  const saved: Variables = hasLogin(given) ? {} : yield* savedLogin(folder, settings)
  const env: Variables = { ...Object.fromEntries(cloudFiles), ...given, ...saved }
  return { env, expose: yield* Effect.filter(filesNamedBy(env), fs.exists), hasLogin: hasLogin(env) }
})
