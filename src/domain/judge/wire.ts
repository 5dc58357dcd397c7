// TypeSafe's System One format, which Vercel's AI Gateway also serves.
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { parseRecord } from "../files/jsonLines.js"
import { Share } from "../settings/fields.js"

export type Question = { readonly instructions: string } & (
  | { readonly type: "noul" }
  | { readonly type: "choice"; readonly criteria: Readonly<Record<string, string>> }
  /** Level 0 first. */
  | { readonly type: "score"; readonly criteria: ReadonlyArray<string> }
)

export type Questions = Readonly<Record<string, Question>>

export interface Inquiry<Q extends Questions = Questions> {
  readonly state: unknown
  readonly questions: Q
}

const Answer = Schema.Union(
  Schema.Struct({ type: Schema.Literal("noul"), noul: Share }),
  Schema.Struct({ type: Schema.Literal("choice"), choice: Schema.String, confidence: Share }),
  Schema.Struct({ type: Schema.Literal("score"), score: Schema.NonNegative, confidence: Share }),
)
type Answer = typeof Answer.Type

export type Answers<Q extends Questions = Questions> = {
  readonly [Id in keyof Q]: Extract<Answer, { type: Q[Id]["type"] }>
}

export interface Reply {
  readonly model: string
  readonly answers: Answers
  readonly inputTokens: number | null
  readonly outputTokens: number | null
}

/** Why there is no answer. Never an error for the caller, who carries on as without a key. */
export interface Silence {
  readonly outcome: "timeout" | "429" | "529" | "fallback"
  readonly reason: string
  readonly retryAfterS?: number | undefined
}

export const fallback = (reason: string): Silence => ({ outcome: "fallback", reason })
export const timedOut: Silence = { outcome: "timeout", reason: "timeout" }

const Tokens = Schema.optional(Schema.NullOr(Schema.NonNegative))
const decodeBody = Schema.decodeUnknownOption(
  Schema.Struct({
    model: Schema.String.pipe(Schema.maxLength(200)),
    answers: Schema.Record({ key: Schema.String, value: Schema.Unknown }),
    usage: Schema.optional(Schema.NullOr(Schema.Struct({ input_tokens: Tokens, output_tokens: Tokens }))),
  }),
)

const fits = (question: Question, answer: Answer): boolean => {
  if (question.type === "choice") return answer.type === "choice" && Object.hasOwn(question.criteria, answer.choice)
  if (question.type === "score") return answer.type === "score" && answer.score <= question.criteria.length - 1
  return answer.type === "noul"
}

const readReply = (questions: Questions, text: string): Option.Option<Reply> =>
  Option.gen(function* () {
    const { answers, model, usage } = yield* decodeBody(parseRecord(text))
    const checked = yield* Option.all(
      Object.fromEntries(
        Object.entries(questions).map(([id, question]) => [
          id,
          Option.filter(Schema.decodeUnknownOption(Answer)(answers[id]), (answer) => fits(question, answer)),
        ]),
      ),
    )
    const [inputTokens, outputTokens] = [usage?.input_tokens ?? null, usage?.output_tokens ?? null]
    return { model, answers: checked, inputTokens, outputTokens }
  })

const Complaint = Schema.optional(Schema.Struct({ message: Schema.String }))
const decodeComplaint = Schema.decodeUnknownOption(Schema.Struct({ detail: Complaint, error: Complaint }))

export interface Response {
  readonly status: number
  readonly retryAfter: string | null
  readonly text: string
}

const silenceOf = ({ retryAfter, status, text }: Response): Silence => {
  const retryAfterS = /^\d+(\.\d+)?$/.test(retryAfter ?? "") ? Number(retryAfter) : undefined
  if (status === 429) return { outcome: "429", reason: "rate limited", retryAfterS }
  if (status === 529) return { outcome: "529", reason: "overloaded", retryAfterS }
  if (status === 401) return fallback("invalid key")
  // A 422 quotes the request, which must stay out of the log.
  if (status === 422) return fallback("bad request")
  if (status >= 300 && status < 400) return fallback("redirected, which is never followed")
  if (status !== 403) return fallback(`HTTP ${status}`)
  const complaint = Option.getOrUndefined(decodeComplaint(parseRecord(text)))
  const message = (complaint?.error ?? complaint?.detail)?.message
  return fallback(message === undefined ? "refused" : `refused — ${message.slice(0, 200)}`)
}

/** A reply counts only when it answers every question within what was offered. */
export const readResponse = (questions: Questions, response: Response): Either.Either<Reply, Silence> =>
  response.status === 200
    ? Either.fromOption(readReply(questions, response.text), () => fallback("no usable answer"))
    : Either.left(silenceOf(response))

const Text = Schema.optionalWith(Schema.String, { default: () => "", nullable: true })
const ModelCard = Schema.Struct({ name: Schema.String, description: Text, release_date: Text })
export type ModelCard = typeof ModelCard.Type
const decodeModels = Schema.decodeUnknownOption(Schema.Struct({ models: Schema.Array(ModelCard) }))

export const readModels = (response: Response): Either.Either<ReadonlyArray<ModelCard>, Silence> =>
  response.status === 200
    ? Either.fromOption(
        Option.map(decodeModels(parseRecord(response.text)), ({ models }) => models),
        () => fallback("no usable answer"),
      )
    : Either.left(silenceOf(response))
