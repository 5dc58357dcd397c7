import { isSensitiveName } from "../secrets/mask.js"
import type { AgentSettings } from "../settings/agent.js"

export type Variables = Readonly<Record<string, string | undefined>>

const PROXY = /^(https?|all|no)_proxy$/i
const CERTIFICATES = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|REQUESTS_CA_BUNDLE|CURL_CA_BUNDLE)$/
const NAMES_FILE =
  /^(GOOGLE_APPLICATION_CREDENTIALS|AWS_\w+_FILE|AWS_CA_BUNDLE|CLAUDE_CODE_CLIENT_(CERT|KEY)|CODEX_CA_CERTIFICATE)$/

/** The user's variables that an agent receives: its own, the network's, and those that the settings name. */
export const agentVariables = (
  env: Variables,
  settings: AgentSettings,
  isOwn: (name: string) => boolean = () => false,
): Variables =>
  Object.fromEntries(
    Object.entries(env).filter(
      ([name, value]) =>
        value && (isOwn(name) || PROXY.test(name) || CERTIFICATES.test(name) || settings.env.includes(name)),
    ),
  )

/** The certificates and key files that these variables point at. */
export const filesNamedBy = (env: Variables): ReadonlyArray<string> =>
  Object.entries(env).flatMap(([name, value]) =>
    value?.startsWith("/") && (CERTIFICATES.test(name) || NAMES_FILE.test(name)) ? [value] : [],
  )

/** The names of a login's variables. Commands that the agent runs, the repository's tests among them, have no use for it. */
export const withheldFromShell = (login: Variables, settings: AgentSettings): ReadonlyArray<string> =>
  Object.keys(login).filter((name) => /^\w+$/.test(name) && isSensitiveName(name) && !settings.env.includes(name))
