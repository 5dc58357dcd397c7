import * as Either from "effect/Either"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { JevSettings } from "../settings/jev.js"
import { parseSwitch } from "../files/parseSwitch.js"

type Variables = Readonly<Record<string, string | undefined>>

/** A place that sets `JEV_*` variables. */
export interface VariableSource {
  readonly name: string
  /** Whether it is the user's own, as opposed to lying in the repository. */
  readonly personal: boolean
  readonly variables: Variables
}

export const jevVariables = {
  enabled: "JEV_ENABLED",
  model: "JEV_MODEL",
  base_url: "JEV_BASE_URL",
  timeout_s: "JEV_TIMEOUT_S",
  confidence_floor: "JEV_CONFIDENCE_FLOOR",
  "retry.attempts": "JEV_RETRY_ATTEMPTS",
  "retry.backoff_s": "JEV_RETRY_BACKOFF_S",
  "budget.max_requests_per_cycle": "JEV_MAX_REQUESTS_PER_CYCLE",
  "budget.max_input_mtok_per_cycle": "JEV_MAX_INPUT_MTOK_PER_CYCLE",
  "budget.max_rps": "JEV_MAX_RPS",
  "scope.relevance_floor": "JEV_RELEVANCE_FLOOR",
  "harvest.noul_threshold": "JEV_NOUL_THRESHOLD",
} as const

export interface Endpoint {
  readonly url: string
  readonly key: Redacted.Redacted
  readonly model: string
}

export interface Jev {
  readonly settings: JevSettings
  /** Every setting by its dotted key. The key's own row says only whether there is one. */
  readonly rows: ReadonlyArray<{ readonly key: string; readonly value: unknown; readonly source: string }>
  readonly warnings: ReadonlyArray<string>
  /** Where to ask, or why the judge cannot be asked. */
  readonly access: Either.Either<Endpoint, string>
}

const at = (tree: unknown, key: string): unknown =>
  key.split(".").reduce((inner, name) => (inner as Record<string, unknown> | null | undefined)?.[name], tree)

const withValue = (tree: unknown, [name = "", ...rest]: ReadonlyArray<string>, value: unknown): unknown => ({
  ...(tree as object),
  [name]: rest.length === 0 ? value : withValue(at(tree, name), rest, value),
})

const typedLike = (model: unknown, text: string): unknown => {
  if (typeof model === "number") return Number(text)
  if (typeof model !== "boolean") return text
  return parseSwitch(text) ?? text
}

const isValid = Schema.is(JevSettings)

/**
 * Lays the sources, strongest first, over config.yaml's `jev` block, which is given both decoded and as written.
 * An invalid value is skipped, so the next source wins.
 */
export const resolveJev = (configured: JevSettings, written: unknown, sources: ReadonlyArray<VariableSource>): Jev => {
  let settings = configured
  const warnings: Array<string> = []
  const winners = new Map<string, VariableSource>()
  for (const source of sources.toReversed()) {
    for (const [key, variable] of Object.entries(jevVariables)) {
      const text = source.variables[variable]?.trim()
      if (!text) continue
      const next = withValue(settings, key.split("."), typedLike(at(settings, key), text))
      if (isValid(next)) {
        settings = next
        winners.set(key, source)
      } else warnings.push(`${variable} in ${source.name} is not a valid jev.${key}, and is skipped`)
    }
  }
  const sourceOf = (key: string) =>
    winners.get(key)?.name ?? ((at(written, key) ?? null) === null ? "default" : "config.yaml")

  // An empty key is a choice too: it hides the keys of weaker sources.
  const holder = sources.find(({ variables }) => variables.JEV_API_KEY !== undefined)
  const key = holder?.variables.JEV_API_KEY?.trim() ?? ""
  const addresser = winners.get("base_url")
  const addressIsTheHolders =
    settings.base_url === JevSettings.make().base_url ||
    (addresser !== undefined && (addresser.personal || addresser === holder))
  const misdirected = `jev.base_url comes from ${sourceOf("base_url")} but the key from ${holder?.name}; set JEV_BASE_URL beside the key`
  if (key !== "" && !addressIsTheHolders) warnings.push(misdirected)

  const obstacle = [
    !settings.enabled && "jev disabled",
    key === "" && "no key",
    !/^[!-~]+$/.test(key) && "JEV_API_KEY holds spaces or characters beyond ASCII",
    !addressIsTheHolders && misdirected,
  ].find((reason) => reason !== false)
  return {
    settings,
    rows: [
      ...Object.keys(jevVariables).map((name) => ({
        key: `jev.${name}`,
        value: at(settings, name),
        source: sourceOf(name),
      })),
      { key: "jev.api_key", value: key === "" ? "not set" : "set", source: holder?.name ?? "default" },
    ],
    warnings,
    access:
      obstacle === undefined
        ? Either.right({ url: settings.base_url, key: Redacted.make(key), model: settings.model })
        : Either.left(obstacle),
  }
}
