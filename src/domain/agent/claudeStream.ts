import { relative, resolve } from "node:path"
import { type Item, loadsOn } from "../routing/Item.js"
import type { AgentReport, Ending, Loading, Step } from "./AgentReport.js"
import {
  amountIn,
  type Fields,
  fieldsIn,
  namesIn,
  parseRecords,
  proseIn,
  recordsIn,
  textIn,
  totalOf,
} from "./fields.js"
import { bareReport, lastMessage, lastWords, loadingOf, messageStep, type Run } from "./Run.js"

export interface ClaudeContext {
  readonly root: string
  readonly prompt: string
  readonly items: ReadonlyArray<Item>
  /** What our hooks wrote; absent when none ran. */
  readonly hookLog: string | undefined
}

const blocksOf = (event: Fields) => recordsIn(fieldsIn(event.message).content)
const isSystem = (subtype: string) => (event: Fields) => event.type === "system" && event.subtype === subtype

const stepsOf = (events: ReadonlyArray<Fields>): ReadonlyArray<Step> => {
  const results = new Map(
    events
      .flatMap(blocksOf)
      .filter((block) => block.type === "tool_result" && block.tool_use_id !== undefined)
      .map((block) => [block.tool_use_id, block]),
  )
  return events
    .filter((event) => event.type === "assistant" && !event.error)
    .flatMap(blocksOf)
    .flatMap((block): ReadonlyArray<Step> => {
      if (block.type === "text") return [messageStep(textIn(block.text))]
      if (block.type !== "tool_use") return []
      const result = results.get(block.id)
      const output = proseIn(result?.content)
      return [{ _tag: "Tool", name: textIn(block.name), input: block.input, output, failed: result?.is_error === true }]
    })
}

const successfulInputs = (steps: ReadonlyArray<Step>, tools: ReadonlyArray<string>, field: string) =>
  steps.flatMap((step) =>
    step._tag === "Tool" && !step.failed && tools.includes(step.name) ? [textIn(fieldsIn(step.input)[field])] : [],
  )

/** The rules that the hook saw load. Where hooks cannot run, those that the files touched must have loaded. */
const firedRules = (steps: ReadonlyArray<Step>, { root, prompt, items, hookLog }: ClaudeContext) => {
  const inRepository = (path: string) => relative(root, resolve(root, path))
  const rules = items.filter((item) => item.kind === "rule")
  if (hookLog !== undefined) {
    const loaded = new Set(parseRecords(hookLog).map((record) => inRepository(textIn(record.file_path))))
    return rules.filter((rule) => loaded.has(rule.file))
  }
  const touched = [
    ...successfulInputs(steps, ["Read", "Write", "Edit"], "file_path"),
    ...(prompt.match(/(?<=(?:^|\s)@)\S+/g) ?? []),
  ].map(inRepository)
  return rules.filter((rule) => rule.paths.length === 0 || touched.some((path) => loadsOn(rule, path)))
}

const loadingIn = (events: ReadonlyArray<Fields>, steps: ReadonlyArray<Step>, context: ClaudeContext): Loading => {
  const skills = context.items.filter((item) => item.kind === "skill")
  const commanded = /^\/(\S+)/.exec(context.prompt)?.[1]
  const offered = new Set([
    ...events.filter(isSystem("init")).flatMap((event) => [...namesIn(event.skills), ...namesIn(event.slash_commands)]),
    ...events
      .filter(isSystem("commands_changed"))
      .flatMap((event) => recordsIn(event.commands).map((command) => textIn(command.name))),
  ])
  return loadingOf(
    context.items.map((item) => item.name),
    {
      // A skill with broken frontmatter reaches the model although `init` leaves it out.
      listed: skills.filter((skill) => skill.tier === "always" || offered.has(skill.name)).map((skill) => skill.name),
      invoked: [
        ...successfulInputs(steps, ["Skill"], "skill").map((name) => name.replace(/^\//, "")),
        ...skills.map((skill) => skill.name).filter((name) => name === commanded),
      ],
      fired: firedRules(steps, context).map((rule) => rule.name),
    },
  )
}

/** A passing rate limit is worded much alike: "Server is temporarily limiting requests (not your usage limit)". */
const SPENT =
  /(?<!not your )usage (limit|credits|allocation)|^You.ve (hit|reached) your|hit your .{0,40}limit|(?<!rate )limit reached|(out of|doesn.t include) (extra )?usage|credit balance|spend(ing)? limit/i

const REFUSED_LOGIN =
  /^(authentication_failed|oauth_org_not_allowed|account_on_hold|verification_required|cloud_credential_error)$/
const DISABLED = /disabled organization|disabled for your org/i

/** Endings that the agent brought on itself. Trying these again would leave only an arm's lucky runs. */
const OWN_LIMIT = /max_turns|budget|prompt_too_long|blocking_limit|rapid_refill_breaker|malformed_tool_use/

const apiFailure = (events: ReadonlyArray<Fields>, result: Fields): Ending => {
  const error = textIn(events.findLast((event) => event.type === "assistant")?.error)
  const status = result.api_error_status
  if (result.stop_reason === "refusal") return "completed"
  // Also when the context window fills up in the middle of an answer.
  if (error === "max_output_tokens") return "limit"
  if (error === "billing_error" || status === 402 || SPENT.test(textIn(result.result))) return "quota"
  const refused = REFUSED_LOGIN.test(error) || DISABLED.test(textIn(result.result)) || status === 401 || status === 403
  return refused ? "login" : "infrastructure"
}

/** Time that went on waiting for the API is not the agent's slowness. */
const waitedOnApi = (events: ReadonlyArray<Fields>, run: Run): boolean => {
  const isRetry = isSystem("api_retry")
  const waitedMs = totalOf(events.filter(isRetry).map((event) => event.retry_delay_ms)) ?? 0
  const lastExchange = events.findLast((event) => event.type === "assistant" || isRetry(event))
  return (lastExchange !== undefined && isRetry(lastExchange)) || waitedMs / 1000 > run.secs / 10
}

const ownEnding = (events: ReadonlyArray<Fields>, result: Fields | undefined, run: Run): Ending => {
  if (result?.terminal_reason === "api_error") return apiFailure(events, result)
  if (run.timedOut) return waitedOnApi(events, run) ? "infrastructure" : "timeout"
  if (result === undefined) return "infrastructure"
  const reason = `${textIn(result.terminal_reason)} ${textIn(result.subtype)}`
  if (OWN_LIMIT.test(reason)) return "limit"
  if (result.is_error === true) return apiFailure(events, result)
  return run.exitCode === 0 ? "completed" : "infrastructure"
}

const isFallback = (event: Fields): boolean =>
  isSystem("model_fallback")(event) || (isSystem("model_refusal_fallback")(event) && event.scope !== "local")

/** When another model answered, the run says nothing about the one under test. A spent quota is tried on others too. */
const endingOf = (events: ReadonlyArray<Fields>, result: Fields | undefined, run: Run): Ending => {
  const ending = ownEnding(events, result, run)
  return events.some(isFallback) && ending !== "quota" && ending !== "login" ? "infrastructure" : ending
}

/** `modelUsage` covers subagents; `usage` does not. */
const tokensIn = (result: Fields): number | null => {
  const usage = fieldsIn(result.usage)
  return (
    totalOf(
      recordsIn(Object.values(fieldsIn(result.modelUsage))).flatMap((model) => [
        model.inputTokens,
        model.outputTokens,
        model.cacheCreationInputTokens,
        model.cacheReadInputTokens,
      ]),
    ) ??
    totalOf([usage.input_tokens, usage.output_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens])
  )
}

/** Claude Code guesses a price for a model that it does not know. */
const costIn = (result: Fields): number | null =>
  recordsIn(Object.values(fieldsIn(result.modelUsage))).some((model) => model.costBasis === "unknown")
    ? null
    : amountIn(result.total_cost_usd)

/** Reads `claude -p --output-format stream-json`. */
export const readClaudeStream = (
  run: Run,
  context: ClaudeContext,
): AgentReport & { readonly modelMissing: boolean } => {
  const events = parseRecords(run.stdout)
  const init = events.find(isSystem("init"))
  const results = events.filter((event) => event.type === "result")
  const result = results.at(-1)
  const steps = stepsOf(events)
  const ending = endingOf(events, result, run)
  const isOutcome = ending === "completed" || ending === "timeout"
  const words = [textIn(result?.result), ...namesIn(result?.errors), run.stderr].map(lastWords).find(Boolean)
  return {
    ...bareReport(run),
    ending,
    detail: isOutcome ? "" : run.timedOut ? "The API did not answer in time." : (words ?? "It printed no result."),
    loading: init === undefined ? null : loadingIn(events, steps, context),
    version: textIn(init?.claude_code_version) || null,
    model: textIn(init?.model) || null,
    tokens: tokensIn(result ?? {}),
    costUsd: costIn(result ?? {}),
    turns: totalOf(results.map((event) => event.num_turns)),
    steps,
    claim: (ending === "completed" && textIn(result?.result)) || lastMessage(steps),
    modelMissing: events.findLast((event) => event.type === "assistant")?.error === "model_not_found",
  }
}
