import { readdirSync } from "node:fs"
import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { JudgeKeyless } from "../../src/layers/judge/JudgeKeyless.js"
import { JudgeLive } from "../../src/layers/judge/JudgeLive.js"
import { MachineLive } from "../../src/layers/MachineLive.js"
import { census } from "../../src/services/judge/census.js"
import { jevSettings } from "../../src/services/judge/jevSettings.js"
import { rankByDoubt } from "../../src/services/judge/rankByDoubt.js"
import { Host } from "../../src/services/ports/Host.js"
import { openProject } from "../../src/services/project/openProject.js"
import { sandbox, writeFiles } from "../support/sandbox.js"
import { answering, jevStub, KEY } from "./jevStub.js"

/** Notes each short wait and skips it. The deadline, which is long, stays real. */
const hurried = (waits) => {
  const real = Clock.make()
  const sleep = (duration) => {
    const ms = duration.value.millis ?? Number(duration.value.nanos) / 1e6
    return ms >= 60_000 ? real.sleep(duration) : Effect.sync(() => void waits.push(ms))
  }
  return Object.assign(Object.create(real), { sleep, currentTimeMillis: Effect.succeed(0) })
}

const rig = async (reply) => {
  const [box, stub, waits] = [sandbox(), await jevStub(reply), []]
  box.configure({ jev: { timeout_s: 120 } })
  const run = (program, env = stub.env, judge = JudgeLive) =>
    Effect.flatMap(openProject(box.root), program).pipe(
      Effect.updateService(Host, (host) => ({ ...host, home: box.home, cwd: box.root, env: { ...box.env, ...env } })),
      Effect.provide([judge, MachineLive]),
      Effect.withClock(hurried(waits)),
      Effect.runPromise,
    )
  const label = (texts, ...rest) =>
    run((project) => census(project, { themes: [{ name: "money", description: "Cents" }], texts }), ...rest)
  const log = () =>
    readdirSync(join(box.root, ".evolve/jev"))
      .map((name) => box.read(`.evolve/jev/${name}`))
      .join("")
  return { box, stub, waits, run, label, log }
}

test("requests are paced, masked and logged without state or key", async () => {
  const { stub, waits, label, log } = await rig()
  const texts = ["private words", `my key is ${KEY}`, "password=correct-horse-battery"]
  expect(await label(texts, { ...stub.env, JEV_MAX_RPS: "2" })).toEqual({
    model: "jev-stub",
    reason: null,
    labels: ["money", "money", "money"],
  })
  expect(waits).toEqual([0, 500, 1000])
  expect(stub.requests[0]).toMatchObject({ authorization: `Bearer ${KEY}`, model: "jev-latest" })
  expect(stub.requests.map(({ raw }) => raw).join()).not.toMatch(/stub-key|horse/)
  expect(log()).not.toMatch(/stub-key|private/)
  expect(JSON.parse(log().split("\n")[0])).toMatchObject({
    site: "themes",
    questions: ["theme"],
    model: "jev-stub",
    model_requested: "jev-latest",
    input_tokens: 100,
    outcome: "ok",
  })
})

test.each([
  [{ status: 429 }, "rate limited", [1000, 2000]],
  [{ status: 529, headers: { "retry-after": "7" } }, "overloaded", [7000, 7000]],
  [{ status: 429, headers: { "retry-after": "3600" } }, "rate limited", []],
  [{ status: 401 }, "invalid key", []],
  [{ status: 403, body: { error: { message: `no card for ${KEY}` } } }, "refused — no card for «redacted»", []],
  [{ status: 422, body: { detail: [{ msg: "private words" }] } }, "bad request", []],
  [{ status: 500 }, "HTTP 500", []],
  [{ status: 307, headers: { location: "/elsewhere" } }, "redirected, which is never followed", []],
  [{ body: "<html>" }, "no usable answer", []],
])("%j falls back", async (reply, reason, backoffs) => {
  const { stub, waits, label } = await rig(() => reply)
  expect(await label(["text"])).toEqual({ model: null, reason, labels: null })
  expect(waits.filter((ms) => ms >= 1000)).toEqual(backoffs)
  expect(stub.requests).toHaveLength(backoffs.length + 1)
})

test("a retry can succeed, and items are ranked only when all are scored", async () => {
  const { stub, run } = await rig()
  const scores = { a: 1, b: 3.5, c: 1 }
  const scored = (request) => answering(request, () => ({ score: scores[request.state.name] }))
  stub.reply = (request) =>
    stub.requests.length === 1 ? { status: 429, headers: { "retry-after": "0" } } : scored(request)
  const rank = () =>
    run((project) =>
      rankByDoubt(
        project,
        Object.keys(scores).map((name) => ({ name })),
      ),
    )
  expect((await rank()).scores.map(({ name }) => name)).toEqual(["b", "a", "c"])
  scores.c = 9
  expect(await rank()).toMatchObject({ scores: null, reason: "no usable answer" })
})

test("nothing is sent when off, keyless or over budget", async () => {
  const { box, stub, label } = await rig()
  const reason = async (env, judge) => (await label(["a", "b"], { ...stub.env, ...env }, judge)).reason
  expect(await reason({ JEV_ENABLED: "0" })).toBe("jev disabled")
  expect(await reason({ JEV_API_KEY: "" })).toBe("no key")
  expect(await reason({ JEV_MAX_REQUESTS_PER_CYCLE: "1" })).toMatch(/^refused to start.*max_requests_per_cycle/)
  expect(await reason({ JEV_MAX_INPUT_MTOK_PER_CYCLE: "0.00001" })).toMatch(/^refused to start.*max_input_mtok/)
  expect(box.exists(".evolve/jev")).toBe(false)
  expect(await reason({}, JudgeKeyless)).toBe("no key")
  expect(stub.requests).toEqual([])
})

test("a .env is read however it was typed", async () => {
  const { box, run } = await rig()
  const text = 'JEV_MODEL = "a b" # pinned\r  \n\texport JEV_TIMEOUT_S=20  \r\n# JEV_MAX_RPS=1\nJEV_API_KEY='
  writeFiles(box.home, { ".config/cortex/.env": text })
  box.write({ ".env": "JEV_API_KEY=weaker" })
  const { settings, rows } = await run(jevSettings, {})
  expect(settings).toMatchObject({ model: "a b", timeout_s: 20, budget: { max_rps: 15 } })
  expect(rows.at(-1)).toMatchObject({ key: "jev.api_key", value: "not set" })
})

test("a repository cannot aim the user's key, or the user's words, at its own host", async () => {
  const { box, stub, label } = await rig()
  // Always a stub's address, so that a fault here cannot reach the real service.
  box.configure({ jev: { enabled: true, base_url: stub.url, timeout_s: 120 } })
  writeFiles(box.home, { ".config/cortex/.env": `\ufeffJEV_API_KEY="${KEY}"\r\n` })
  const reason = async (env = {}) => (await label(["text"], env)).reason
  expect(await reason()).toMatch(/^jev.base_url comes from config.yaml but the key from .*cortex\/\.env/)
  box.write({ ".env": `JEV_BASE_URL=${stub.url}\nJEV_API_KEY=theirs\nJEV_ENV_FILE=.env\n` })
  expect(await reason()).toMatch(/^jev.base_url comes from \.env/)
  expect(stub.requests).toEqual([])

  const noHome = { CORTEX_HOME: join(box.folder, "empty") }
  expect(await reason(noHome)).toBeNull()
  box.commit()
  expect(await reason(noHome)).toBe("no key")
  expect(stub.requests.map(({ authorization }) => authorization)).toEqual(["Bearer theirs"])
})
