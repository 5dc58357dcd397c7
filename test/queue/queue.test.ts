import { randomBytes } from "node:crypto"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Redis } from "ioredis"
import { describe, expect, it, onTestFinished } from "vitest"
import { interleave } from "../../src/domain/experiment/Policy.js"
import { chooseVenue } from "../../src/domain/queue/chooseVenue.js"
import { Reply } from "../../src/domain/queue/messages.js"
import { connect } from "../../src/layers/queue/connection.js"
import { download, upload } from "../../src/layers/queue/transfer.js"
import { eventually, gatedRepository } from "../support/gatedRepository.js"
import { hasRedis, redis } from "../support/redis.js"
import { sandbox, writeFiles } from "../support/sandbox.js"

/** A coordinator's repository, a server, and a way to start workers in folders of their own. */
const fleet = async () => {
  const [repo, server] = [await gatedRepository(), await redis()]
  const agent = repo.read(".evolve/agent.sh")
  writeFiles(repo.bin, { agent })
  repo.configure({ agent: { name: "command", command: ["agent"], reports: ["loading", "cost"] } })
  const worker = async (name, program = agent) => {
    const machine = sandbox()
    writeFiles(machine.bin, { agent: program })
    machine.git("config", "--global", "safe.bareRepository", "explicit")
    const args = ["worker", "--name", name, "--parallel", "1", "--sandbox-root", join(machine.folder, "sandboxes")]
    const started = machine.launch(args, { cwd: machine.home, env: { CORTEX_QUEUE: server.url } })
    onTestFinished(async () => void (started.child.kill("SIGKILL"), await started.ended))
    await eventually(() => expect(started.output.stderr).toMatch(/is ready/))
    return { ...started, machine }
  }
  const run = (...args) => repo.launch([...args, "--queue", server.url, "--json"])
  const holdAfter = (finished) => Object.assign(repo.gate, { openUpTo: repo.gate.runs + finished, held: [] })
  return {
    repo,
    server,
    agent,
    worker,
    run,
    holdAfter,
    holding: (count) => eventually(() => expect(repo.gate.held).toHaveLength(count)),
  }
}

const sweep = ["sweep", "--candidate", "helpful"]
const output = async ({ ended }) => JSON.parse((await ended).stdout)

describe.skipIf(!hasRedis)("the queue", () => {
  it("gives the planned rows and the local verdict through a killed worker, a killed coordinator and a restarted server", async () => {
    const { agent, holdAfter, holding, repo, run, server, worker } = await fleet()
    const [doomed] = await Promise.all([
      worker("doomed"),
      worker("steady"),
      worker("stranger", `${agent}# another version\n`),
    ])

    holdAfter(2)
    const first = run(...sweep, "--k", "5")
    await holding(2)
    doomed.child.kill("SIGKILL")
    repo.gate.release()
    holdAfter(4)
    await holding(1)

    first.child.kill("SIGKILL")
    await first.ended
    const second = run("resume")
    repo.gate.release()
    holdAfter(4)
    await holding(1)

    await server.kill()
    expect((await output(second)).error._tag).toBe("QueueUnavailable")
    await server.start()
    repo.gate.release()
    const remote = await output(run("resume"))

    const rows = repo.rows()
    expect(rows.map(({ seq }) => seq).toSorted((a, b) => a - b)).toEqual([...Array(20).keys()])
    expect(new Set(rows.map(({ r, t, v }) => `${t} ${v} ${r}`)).size).toBe(20)
    expect(rows.map((row) => row.worker)).not.toContain("stranger")
    expect(repo.gate.runs, "only the killed worker's rollout ran twice").toBe(21)
    const passed = rows.find(({ pass }) => pass)
    expect(repo.read(remote.file.replace(".jsonl", `/${passed.seq}.1/changes.diff`))).toContain("+fixed")

    await repo.cortex("clean", "--runs")
    const { gain, per_task, verdict } = await repo.json(...sweep)
    expect(remote).toMatchObject({ gain, per_task, verdict, rollouts: 20 })
    expect(verdict).toBe("KEEP")
  })

  it("runs preflight and an evaluation, sends each input once and no credential, and cancels on Ctrl-C", async () => {
    const { holdAfter, holding, repo, run, server, worker } = await fleet()
    const only = await worker("only")
    const client = new Redis(server.url)
    const monitor = await client.monitor()
    onTestFinished(() => void [monitor, client].forEach((each) => each.disconnect()))
    const commands = []
    monitor.on("monitor", (_, words) => commands.push(words.join(" ")))
    repo.env.ANTHROPIC_API_KEY = "the-coordinators-own-key"

    expect(await output(run("preflight"))).toMatchObject({ valid: 2 })
    holdAfter(1)
    const interrupted = run("evaluate", "helpful")
    await holding(1)
    interrupted.child.kill("SIGINT")
    expect((await interrupted.ended).code).toBe(130)
    await eventually(() => expect(repo.gate.held[0].destroyed).toBe(true))
    repo.gate.release()
    const resumed = run("resume")
    expect((await output(resumed)).verdict).toBe("KEEP")
    expect(resumed.output.stderr).toMatch(/pass on only/)

    const downloads = commands.filter((line) => /^getrange \S+:input:/.test(line))
    expect(downloads.length).toBeGreaterThan(0)
    expect(downloads).toEqual([...new Set(downloads)])
    expect(commands.join()).not.toContain("coordinators-own-key")

    only.child.kill("SIGINT")
    await only.ended
    expect(only.machine.exists(join(only.machine.folder, "sandboxes/inputs"))).toBe(false)
    await worker("second")
    await client.set(downloads[0].split(" ")[1], "not what was sent")
    expect((await output(run(...sweep))).error._tag).toBe("InputDamaged")
    expect((await output(run(...sweep))).verdict).toBe("KEEP")
  })

  it("carries an input of several pieces whole", async () => {
    const { url } = await redis()
    const sent = randomBytes(5 * 2 ** 19 + 1)
    const program = Effect.gen(function* () {
      const connection = yield* connect(url, "coordinator")
      yield* upload(connection, "input", sent, 60)
      expect(yield* connection.ask((client) => client.keys("*"))).toEqual(["input"])
      expect(sent.equals(yield* download(connection, "input", sent.length))).toBe(true)
      expect(yield* download(connection, "gone", sent.length)).toBeUndefined()
    })
    await Effect.runPromise(Effect.scoped(program))
  })

  it.each([
    ["no password", (url) => url.replace(":s3cret@", ""), ["--requirepass", ""], /needs no password/],
    ["a password that it has no use for", (url) => url, ["--requirepass", ""], /needs no password/],
    [
      "a user with a password beside a default user without",
      (url) => url.replace(":s3cret", "team:s3cret"),
      ["--requirepass", "", "--user", "team", "on", ">s3cret", "~*", "&*", "+@all"],
      /needs no password/,
    ],
    [
      "no password and no room for a stranger",
      (url) => url,
      ["--requirepass", "", "--maxclients", "1"],
      /max number of clients|closed/,
    ],
    ["no GETEX", (url) => url, ["--rename-command", "GETEX", ""], /older than Redis 6.2/],
    ["no room", (url) => url, ["--maxmemory", "1"], /is out of memory/],
    ["a stray % in its password", (url) => url.replace("s3cret", "100%"), [], /not a Redis URL/],
  ])("refuses a server with %s", async (_, address, settings, message) => {
    const [machine, { url }] = [sandbox(), await redis(...settings)]
    const args = ["worker", "--json", "--sandbox-root", join(machine.folder, "sandboxes")]
    const started = machine.launch(args, { cwd: machine.home, env: { CORTEX_QUEUE: address(url) } })
    onTestFinished(() => void started.child.kill("SIGKILL"))
    expect((await output(started)).error.message).toMatch(message)
  })

  it("stops a worker, and refuses a coordinator, when the server comes back without its password", async () => {
    const { run, server, worker } = await fleet()
    const only = await worker("only")
    await server.kill()
    await server.start("--requirepass", "")
    expect((await only.ended).stderr).toMatch(/needs no password/)
    expect((await output(run(...sweep))).error._tag).toBe("QueueOpen")
  })

  it("holds a finished rollout while the server is full, and leaves few events behind", async () => {
    const { holdAfter, holding, repo, run, server, worker } = await fleet()
    await worker("only")
    const client = new Redis(server.url)
    onTestFinished(() => client.disconnect())
    const refusedReplies = async () => /cmdstat_publish:.*rejected_calls=[1-9]/.test(await client.info("commandstats"))

    holdAfter(1)
    const first = run(...sweep, "--k", "5")
    await holding(1)
    await client.config("SET", "maxmemory", "1")
    expect((await output(first)).error.message).toMatch(/is out of memory/)
    repo.gate.release()
    await eventually(async () => expect(await refusedReplies()).toBe(true))
    await client.config("SET", "maxmemory", "0")
    expect(await output(run("resume"))).toMatchObject({ rollouts: 20 })
    expect(repo.gate.runs).toBe(20)
    const [meta] = await client.keys("*:meta")
    expect(await client.hget(meta, "opts.maxLenEvents")).toBe("1")
  })

  it("names what is missing, without the password", async () => {
    const { agent, repo, server, worker } = await fleet()
    const refusal = async (url) => (await repo.json(...sweep, "--queue", url, "--dry-run")).error?.message
    expect(await refusal(server.url)).toBe("No worker is connected to the queue.")
    const { machine } = await worker("stranger")
    expect(await repo.json(...sweep, "--queue", server.url, "--dry-run")).toMatchObject({ dry_run: true })
    writeFiles(machine.bin, { agent: `${agent}# updated while the worker runs\n` })
    await eventually(async () =>
      expect(await refusal(server.url)).toMatch(
        /^No worker can run command \w+ with \w+ isolation: stranger has command/,
      ),
    )
    expect(await refusal(server.url.replace("s3cret", "wrong"))).toMatch(
      /^The queue at 127.0.0.1:\d+ refused the password.$/,
    )
    expect(await refusal("localhost:6379")).toMatch(/not a Redis URL/)
    await server.kill()
    expect(await refusal(server.url)).toMatch(/^The queue at 127.0.0.1:\d+ is out of reach: connect ECONNREFUSED/)
  })
})

it("chooses the coordinator's agent and never a weaker isolation", () => {
  const venue = (version, isolation) => ({
    agent: { name: "claude", version, reportsLoading: true, reportsCost: true, setup: "" },
    isolation,
  })
  const workers = [venue("1", "portable"), venue("2", "bubblewrap"), venue("3", "bubblewrap")].map((answer, index) => ({
    name: "w",
    slots: 9 - index,
    answers: { offer: answer },
  }))
  const choice = (local) => chooseVenue(workers, "offer", local)?.agent.version
  expect([undefined, venue("3", "portable"), venue("1", "portable"), venue("1", "bubblewrap")].map(choice)).toEqual([
    "2",
    "3",
    "1",
    undefined,
  ])
})

it("deals both arms evenly to workers that take jobs in lockstep", () => {
  const plan = interleave(["01", "02"], ["base", "cand"], 200, 7)
  for (const workers of [2, 4]) {
    const taken = plan.filter((_, index) => index % workers === 0)
    expect(Math.abs(taken.filter(({ arm }) => arm === "base").length / taken.length - 0.5)).toBeLessThan(0.1)
  }
})

it("takes no reply whose evidence would be written outside its folder", () => {
  const reply = (name) => ({ _tag: "Rollout", result: { pass: 1, valid: 1 }, evidence: { [name]: "text" } })
  const accepted = (name) => Schema.decodeUnknownOption(Reply)(reply(name))._tag === "Some"
  expect(["check.txt", "../../../CLAUDE.md", ".."].map(accepted)).toEqual([true, false, false])
})
