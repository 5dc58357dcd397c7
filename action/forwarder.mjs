// Stands between the sandbox and the API, so that the agent holds only a token that dies with this process.
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import * as http from "node:http"
import * as https from "node:https"
import { pipeline } from "node:stream"

const ROUTES = /^\/v1\/messages(\/count_tokens)?(\?beta=true)?$/
const REQUEST_HEADERS = /^(accept|content-type|content-length|user-agent|anthropic-version|anthropic-beta)$/
const RESPONSE_HEADERS = /^(content-type|content-encoding|retry-after|request-id|x-should-retry)$/

const only = (names, headers) => Object.fromEntries(Object.entries(headers).filter(([name]) => names.test(name)))

/** Adds `key` to at most `maxRequests` model requests, and sends them to `apiUrl` alone. Redirects are not followed. */
export const startForwarder = async ({ apiUrl, key, maxRequests }) => {
  const token = `cortex-${randomUUID()}`
  const { request } = new URL(apiUrl).protocol === "https:" ? https : http
  let forwarded = 0

  const server = http.createServer((incoming, response) => {
    const refuse = (status, type, message) =>
      response
        .writeHead(status, { "content-type": "application/json" })
        .end(JSON.stringify({ type: "error", error: { type, message } }))
    if (incoming.headers["x-api-key"] !== token) return refuse(401, "authentication_error", "Unknown token.")
    if (incoming.method !== "POST" || !ROUTES.test(incoming.url))
      return refuse(404, "not_found_error", "Only model requests are forwarded.")
    if (++forwarded > maxRequests) return refuse(401, "authentication_error", "The job's max-requests is used up.")

    const headers = { ...only(REQUEST_HEADERS, incoming.headers), "x-api-key": key }
    const outgoing = request(apiUrl.replace(/\/$/, "") + incoming.url, { method: "POST", headers }, (answer) => {
      // Some gateways quote the key that they refuse.
      if (answer.statusCode === 401 || answer.statusCode === 403) {
        answer.resume()
        return refuse(answer.statusCode, "authentication_error", "The API refused the job's key.")
      }
      pipeline(answer, response.writeHead(answer.statusCode, only(RESPONSE_HEADERS, answer.headers)), () => {})
    })
    outgoing.on("error", () =>
      response.headersSent ? response.destroy() : refuse(502, "api_error", "The API cannot be reached."),
    )
    response.on("close", () => outgoing.destroy())
    incoming.pipe(outgoing)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  return { token, url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() }
}
