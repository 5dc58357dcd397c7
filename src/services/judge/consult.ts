import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Redacted from "effect/Redacted"
import { overBudget } from "../../domain/judge/budget.js"
import {
  type Answers,
  type Inquiry,
  type Questions,
  type Reply,
  type Silence,
  timedOut,
} from "../../domain/judge/wire.js"
import type { Project } from "../../domain/Project.js"
import { knownSecrets, maskValue } from "../../domain/secrets/mask.js"
import type { JevSettings } from "../../domain/settings/jev.js"
import { Host } from "../ports/Host.js"
import { Judge } from "../ports/Judge.js"
import { Store } from "../ports/Store.js"
import { jevSettings } from "./jevSettings.js"

const MOST_AT_ONCE = 16

/** Every answer, in the order asked, or the reason that there are none. */
export type Advice<Q extends Questions> =
  | { readonly answers: ReadonlyArray<Answers<Q>>; readonly model: string | null; readonly reason: null }
  | { readonly answers: null; readonly model: null; readonly reason: string }

const withheld = (reason: string) => ({ answers: null, model: null, reason })

/** An effect that waits until it is the caller's turn to send. */
const pacer = (perSecond: number) => {
  let nextTurn = 0
  return Effect.flatMap(Clock.currentTimeMillis, (now) => {
    const turn = Math.max(now, nextTurn)
    nextTurn = turn + 1000 / perSecond
    return Effect.sleep(turn - now)
  })
}

const askPatiently = Effect.fnUntraced(function* (
  ask: Effect.Effect<Reply, Silence>,
  turn: Effect.Effect<void>,
  { attempts, backoff_s }: JevSettings["retry"],
  deadline: number,
) {
  for (let attempt = 1; ; attempt += 1) {
    const result = yield* Effect.either(ask)
    if (Either.isRight(result)) return result.right
    const { outcome, retryAfterS = backoff_s * 2 ** (attempt - 1) } = result.left
    const inTime = (yield* Clock.currentTimeMillis) + retryAfterS * 1000 < deadline
    if ((outcome !== "429" && outcome !== "529") || attempt >= attempts || !inTime) return yield* result
    yield* Effect.sleep(retryAfterS * 1000)
    yield* turn
  }
})

/** Logs only where Cortex is set up, and a log that cannot be written costs no advice. */
const openLog = (project: Project) =>
  Effect.gen(function* () {
    if (!(yield* (yield* FileSystem).exists(project.paths.evolve))) return undefined
    const day = new Date(yield* Clock.currentTimeMillis).toISOString().slice(0, 10)
    return yield* (yield* Store).appender(join(project.paths.jev, `${day}.jsonl`))
  }).pipe(
    Effect.orElseSucceed(() => undefined),
    Effect.map((append) => (entry: unknown) => Effect.ignore(append?.(JSON.stringify(entry), false) ?? Effect.void)),
  )

/**
 * The one way to the judge: masks secrets, keeps to the budget and the pace, retries and logs. It never fails.
 * The first request without an answer ends the batch, so that a part is never taken for the whole.
 */
export const consult = Effect.fn("consult")(function* <Q extends Questions>(
  project: Project,
  site: string,
  inquiries: ReadonlyArray<Inquiry<Q>>,
  atMostSeconds = Infinity,
) {
  const { access, settings } = yield* jevSettings(project)
  if (Either.isLeft(access)) return withheld(access.left) as Advice<Q>
  const refusal = overBudget(settings.budget, inquiries)
  if (refusal !== undefined) return withheld(refusal) as Advice<Q>

  const judge = yield* Judge
  const endpoint = access.right
  const secrets = knownSecrets({ ...(yield* Host).env, JEV_API_KEY: Redacted.value(endpoint.key) })
  const limitMs = Math.min(settings.timeout_s, atMostSeconds) * 1000
  const turn = pacer(settings.budget.max_rps)
  const log = yield* openLog(project)

  const askOne = Effect.fnUntraced(function* (inquiry: Inquiry) {
    yield* turn
    const start = yield* Clock.currentTimeMillis
    const ask = judge.ask(endpoint, maskValue(inquiry, secrets))
    const result = yield* askPatiently(ask, turn, settings.retry, start + limitMs).pipe(
      Effect.timeoutFail({ duration: limitMs, onTimeout: () => timedOut }),
      Effect.either,
    )
    const reply = Either.getOrUndefined(result)
    yield* log({
      t: new Date(start).toISOString(),
      site,
      questions: Object.keys(inquiry.questions),
      answers: reply?.answers ?? null,
      model: reply?.model ?? null,
      model_requested: endpoint.model,
      input_tokens: reply?.inputTokens ?? null,
      output_tokens: reply?.outputTokens ?? null,
      latency_ms: (yield* Clock.currentTimeMillis) - start,
      outcome: Either.isLeft(result) ? result.left.outcome : "ok",
      reason: Either.isLeft(result) ? result.left.reason : null,
    })
    return yield* result
  })

  return yield* Effect.match(Effect.forEach(inquiries, askOne, { concurrency: MOST_AT_ONCE }), {
    onFailure: ({ reason }): Advice<Q> => withheld(reason),
    onSuccess: (replies): Advice<Q> => ({
      answers: replies.map(({ answers }) => answers as Answers<Q>),
      model: replies[0]?.model ?? null,
      reason: null,
    }),
  })
}, Effect.scoped)
