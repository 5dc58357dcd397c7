import { type Fields, fieldsIn, namesIn, textIn } from "./fields.js"
import type { Variables } from "./variables.js"

/** How Codex reaches its model. Secrets are in `env` alone, since `config` is written to disk. */
export interface CodexAccount {
  readonly config: Fields
  readonly env: Variables
  readonly hasLogin: boolean
}

const KEY = "CODEX_PROVIDER_API_KEY"

const pick = (fields: Fields, keys: ReadonlyArray<string>): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([key]) => keys.includes(key)))

/** Of a ChatGPT login only the access token is used: a copy of the rotating refresh token would log the user out. */
const openAiProvider = (config: Fields, auth: Fields, env: Variables): Fields => {
  const key = env.CODEX_API_KEY || textIn(auth.OPENAI_API_KEY)
  const tokens = fieldsIn(auth.tokens)
  return !key && tokens.access_token
    ? {
        base_url: `${(textIn(config.chatgpt_base_url) || "https://chatgpt.com/backend-api").replace(/\/$/, "")}/codex`,
        experimental_bearer_token: tokens.access_token,
        http_headers: { "ChatGPT-Account-ID": textIn(tokens.account_id) },
      }
    : {
        base_url: textIn(config.openai_base_url) || env.OPENAI_BASE_URL || "https://api.openai.com/v1",
        experimental_bearer_token: key || env.OPENAI_API_KEY,
      }
}

const chosenIn = (written: Fields) => {
  const config = { ...written, ...fieldsIn(fieldsIn(written.profiles)[textIn(written.profile)]) }
  const name = textIn(config.model_provider) || "openai"
  return { config, name, custom: fieldsIn(fieldsIn(config.model_providers)[name]) }
}

/** The program that prints the provider's token. It needs the user's home, so it cannot run in a rollout. */
export const tokenCommandOf = (written: Fields) => {
  const { auth, base_url } = chosenIn(written).custom
  const { command, args, cwd } = fieldsIn(auth)
  return command && base_url ? { argv: [textIn(command), ...namesIn(args)], folder: textIn(cwd) } : undefined
}

/** The model and provider of the user's config.toml, as the configuration of a home that holds nothing else. */
export const codexAccount = (written: Fields, auth: Fields, env: Variables, token?: string): CodexAccount => {
  const { config, custom, name } = chosenIn(written)
  const model = pick(config, ["model", "model_reasoning_effort", "model_verbosity", "model_context_window"])
  if (name !== "openai" && custom.base_url === undefined) {
    const cloud = Object.entries(env).filter(([variable]) => name.includes("bedrock") && variable.startsWith("AWS_"))
    const providers = Object.keys(custom).length === 0 ? {} : { model_providers: { [name]: custom } }
    return { config: { ...model, model_provider: name, ...providers }, env: Object.fromEntries(cloud), hasLogin: true }
  }

  const usesOpenAiLogin = name === "openai" || (custom.requires_openai_auth === true && !custom.env_key)
  const provider = {
    name: "OpenAI",
    ...(usesOpenAiLogin ? openAiProvider(config, auth, env) : {}),
    ...custom,
  } as Fields
  const { experimental_bearer_token, http_headers, env_http_headers, env_key, auth: tokenCommand, ...plain } = provider
  const key = env_key ? env[textIn(env_key)] : (token ?? textIn(experimental_bearer_token))
  const headers = [
    ...Object.entries(fieldsIn(http_headers)).map(([header, value]) => [header, textIn(value)] as const),
    ...Object.entries(fieldsIn(env_http_headers)).map(([header, from]) => [header, env[textIn(from)]] as const),
  ].map(([header, value], index) => ({ header, value, variable: `CODEX_HEADER_SECRET_${index}` }))
  return {
    config: {
      ...model,
      model_provider: "configured",
      model_providers: {
        configured: {
          // The engine retries with longer waits.
          request_max_retries: 2,
          stream_max_retries: 1,
          ...plain,
          requires_openai_auth: false,
          ...(key ? { env_key: KEY } : {}),
          env_http_headers: Object.fromEntries(headers.map(({ header, variable }) => [header, variable])),
        },
      },
    },
    env: { [KEY]: key || undefined, ...Object.fromEntries(headers.map(({ variable, value }) => [variable, value])) },
    hasLogin: Boolean(key) || !(usesOpenAiLogin || env_key || tokenCommand),
  }
}

/** The rest of a rollout's config.toml. The agent's shell does not inherit the `withheld` variables. */
export const codexRolloutConfig = (
  root: string,
  tools: boolean,
  trusted: boolean,
  withheld: ReadonlyArray<string>,
): Fields => ({
  approval_policy: "never",
  analytics: { enabled: false },
  check_for_update_on_startup: false,
  ...(tools ? {} : { web_search: "disabled" }),
  ...(trusted ? { projects: { [root]: { trust_level: "trusted" } } } : {}),
  // Codex would let commands write all over /tmp, snapshots included, and leave a /tmp/.git behind when cancelled.
  sandbox_workspace_write: { exclude_slash_tmp: true },
  shell_environment_policy: { exclude: withheld },
  features: {
    // A skill is chosen by its description.
    omit_skill_descriptions: false,
    unbounded_connection_retries: false,
    // A snapshot would write the environment, with its key, to disk.
    shell_snapshot: false,
    memories: false,
    apps: false,
    plugins: false,
    daemon_auto_start: false,
    ...(tools ? {} : { shell_tool: false, multi_agent: false, view_image: false, image_generation: false }),
  },
})
