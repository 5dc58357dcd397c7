// A System One server on loopback.
import { createServer } from "node:http"
import { text } from "node:stream/consumers"
import { onTestFinished } from "vitest"

export const KEY = "stub-key-0123456789"

/** A well-formed reply. `pick(id, question)` may override part of each answer. */
export const answering = ({ questions }, pick = () => ({})) => {
  const defaults = (question) =>
    ({
      noul: { noul: 0.9 },
      choice: { choice: Object.keys(question.criteria ?? {})[0], confidence: 0.9 },
      score: { score: 2, confidence: 0.9 },
    })[question.type]
  const answers = Object.entries(questions).map(([id, question]) => [
    id,
    { type: question.type, ...defaults(question), ...pick(id, question) },
  ])
  return {
    body: { model: "jev-stub", answers: Object.fromEntries(answers), usage: { input_tokens: 100, output_tokens: 1 } },
  }
}

/** `stub.reply(request)` gives `{ status, headers, body }`, or nothing to leave the request hanging. */
export const jevStub = async (reply = (request) => answering(request)) => {
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming).catch(() => "")
    const request = {
      ...JSON.parse(raw || "{}"),
      raw,
      path: incoming.url,
      authorization: incoming.headers.authorization,
    }
    stub.requests.push(request)
    const planned = stub.reply(request)
    if (planned === undefined) return
    const { status = 200, headers = {}, body = {} } = planned
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body))
  })
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening))
  onTestFinished(() => void server.close().closeAllConnections())
  const url = `http://127.0.0.1:${server.address().port}/v1/systemone`
  const stub = { url, reply, requests: [], env: { JEV_ENABLED: "1", JEV_API_KEY: KEY, JEV_BASE_URL: url } }
  return stub
}
