// A stand-in for the Anthropic Messages and OpenAI Responses APIs on loopback, which drives the real agent CLIs.
import { spawn } from "node:child_process"
import { mkdirSync, realpathSync, symlinkSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { json } from "node:stream/consumers"
import { onTestFinished } from "vitest"
import { packageRoot, writeFiles } from "./sandbox.js"

export const DUMMY_KEY = "dummy-key-for-the-mock"

// A model's reply is a string, which ends the run, or one of these.
/** Runs a command with whichever shell tool the agent has. */
export const shell = (command) => ({ shell: command })
export const tool = (name, input) => ({ name, input })
export const fault = (status, message = `mock ${status}`, headers = {}) => ({ status, message, headers })
export const hang = { hang: true }
export const refusal = { refusal: true }
/** Text from Anthropic's API that ends for another reason than the turn's end. */
export const stopped = (stop_reason, stop_details) => ({ refusal: true, stop: { stop_reason, stop_details } })

const stringsIn = (value) =>
  typeof value === "string" ? [value] : typeof value === "object" ? Object.values(value ?? {}).flatMap(stringsIn) : []

const frames = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("")

const anthropic = {
  agent: "claude",
  results: (body) =>
    body.messages
      .flatMap((message) => message.content)
      .filter((block) => block.type === "tool_result")
      .map((block) => ({ output: stringsIn(block.content).join("\n"), failed: block.is_error === true })),
  events: (reply, id, body) => {
    const call = reply.shell === undefined ? reply.name && reply : tool("Bash", { command: reply.shell })
    const [block, delta] = call
      ? [
          { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: reply.refusal ? "No." : reply },
        ]
    const usage = { input_tokens: 1000, output_tokens: 50 }
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: body.model, content: [], usage }
    const stop_reason = call ? "tool_use" : reply.refusal ? "refusal" : "end_turn"
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason, ...reply.stop }, usage },
      { type: "message_stop" },
    ]
  },
}

const openAi = {
  agent: "codex",
  results: (body) =>
    body.input
      .filter((item) => item.type?.endsWith("call_output"))
      .map((item) => stringsIn(item.output).join("\n"))
      .map((output) => ({ output, failed: /"exit_code":[1-9]/.test(output) })),
  events: (reply, id) => {
    const script = `text(await tools.exec_command(${JSON.stringify({ cmd: reply.shell, login: false, yield_time_ms: 30_000 })}))`
    const call = reply.shell === undefined ? reply.name && reply : tool("exec", script)
    const item = call
      ? { type: "custom_tool_call", call_id: `call_${id}`, ...call }
      : { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: reply }] }
    const usage = { input_tokens: 1000, output_tokens: 50, total_tokens: 1050 }
    return [
      { type: "response.created", response: { id: `resp_${id}` } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: `resp_${id}`, usage } },
    ]
  },
}

/**
 * Serves until the test ends. `model(request)` gives the next reply, or a whole script as an array, of which the
 * entry at `request.turn` is used ("Done." past its end). A request has:
 * `agent`, `turn` (tool results so far), `results` (`{output, failed}`), `context` (every string that the model would
 * read), `has(text)`, `path`, `body` and `headers`. Every stream is sent with the `headers` given here.
 */
export const mockApi = async (model = () => "Done.", headers = {}) => {
  const requests = []
  let faults = { reply: undefined, times: 0 }
  const answer = async (incoming, response) => {
    const [path] = incoming.url.split("?")
    const dialect = { messages: anthropic, responses: openAi }[path.split("/").at(-1)]
    if (incoming.method !== "POST" || dialect === undefined) return response.writeHead(404).end("{}")
    const body = await json(incoming)
    const context = stringsIn(body).join("\n")
    const results = dialect.results(body)
    const has = (text) => context.includes(text)
    const request = {
      agent: dialect.agent,
      turn: results.length,
      results,
      context,
      has,
      body,
      path,
      headers: incoming.headers,
    }
    const id = requests.push(request)
    const planned = faults.times-- > 0 ? faults.reply : await model(request)
    const reply = Array.isArray(planned) ? (planned[request.turn] ?? "Done.") : planned
    if (reply.hang) return
    if (reply.status === undefined) {
      response.writeHead(200, { "content-type": "text/event-stream", ...headers })
      return response.end(frames(dialect.events(reply, id, body)))
    }
    response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers })
    response.end(
      JSON.stringify({ type: "error", error: { type: "api_error", message: reply.message, ...reply.error } }),
    )
  }
  const server = createServer((incoming, response) =>
    answer(incoming, response).catch((error) => response.writeHead(400).end(JSON.stringify({ error: String(error) }))),
  )
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening))
  onTestFinished(() => void server.close().closeAllConnections())
  const url = `http://127.0.0.1:${server.address().port}`

  return {
    url,
    requests,
    /** Answers the next `times` requests with this `fault`, instead of asking the model. */
    fail: (reply, times = 1) => void (faults = { reply, times }),
    recover: () => void (faults.times = 0),
    /** Puts the real `claude` and `codex` on a `sandbox()`'s PATH and points its environment and HOME at this server. */
    connect: ({ bin, home, env }) => {
      mkdirSync(bin, { recursive: true })
      for (const name of ["claude", "codex"])
        symlinkSync(realpathSync(join(packageRoot, "node_modules/.bin", name)), join(bin, name))
      writeFiles(home, {
        ".codex/config.toml": [
          'model_provider = "mock"',
          "analytics.enabled = false",
          "features = { plugins = false, apps = false, unbounded_connection_retries = false }",
          `model_providers.mock = { name = "mock", base_url = "${url}/v1", wire_api = "responses", env_key = "MOCK_API_KEY" }`,
        ].join("\n"),
      })
      return Object.assign(env, {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: DUMMY_KEY,
        MOCK_API_KEY: DUMMY_KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      })
    },
  }
}

/** Runs `claude` or `codex` as a user would, in a connected sandbox's repository. It leaves a transcript in HOME. */
export const runAgent = ({ root, env }, [program, ...args], cwd = root) => {
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] })
  const output = { stdout: "", stderr: "" }
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (chunk) => (output[stream] += chunk))
  onTestFinished(() => void child.kill())
  return new Promise((done) => child.on("close", (code) => done({ code, ...output })))
}
