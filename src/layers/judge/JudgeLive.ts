import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import type { Endpoint } from "../../domain/judge/resolveJev.js"
import { fallback, readModels, readResponse, type Response } from "../../domain/judge/wire.js"
import { REDACTED } from "../../domain/secrets/mask.js"
import { Judge } from "../../services/ports/Judge.js"

const MAX_RESPONSE_BYTES = 2 ** 20

const send = ({ key, url }: Endpoint, body?: unknown) =>
  Effect.tryPromise({
    try: async (signal): Promise<Response> => {
      const response = await fetch(url, {
        method: body === undefined ? "GET" : "POST",
        headers: { authorization: `Bearer ${Redacted.value(key)}`, "content-type": "application/json" },
        body: JSON.stringify(body),
        // Following one would hand the state to a host that the user never named.
        redirect: "manual",
        signal,
      })
      const chunks: Array<Uint8Array> = []
      let bytes = 0
      for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
        if ((bytes += chunk.length) > MAX_RESPONSE_BYTES) break
        chunks.push(chunk)
      }
      const text = Buffer.concat(chunks).toString()
      return {
        status: response.status,
        retryAfter: response.headers.get("retry-after"),
        // A refusal may quote the key, and its words are printed and logged.
        text: response.ok ? text : text.replaceAll(Redacted.value(key), REDACTED),
      }
    },
    catch: () => fallback("unreachable"),
  })

export const JudgeLive = Layer.succeed(Judge, {
  ask: (endpoint, { questions, state }) =>
    Effect.flatMap(send(endpoint, { state, model: endpoint.model, questions }), (response) =>
      readResponse(questions, response),
    ),
  models: (endpoint) =>
    Effect.flatMap(send({ ...endpoint, url: endpoint.url.replace(/(\/systemone)?\/?$/, "/models") }), readModels),
})
