// Strikes one program, recovers as a user would, and checks what is left.
import * as Arr from "effect/Array"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Record from "effect/Record"
import { expect } from "vitest"
import { refusalOf } from "../../src/cli/framework/failure.js"
import { parseLog } from "../../src/domain/experiment/Log.js"
import { Result } from "../../src/domain/experiment/Row.js"
import { filesOfWorld } from "../../src/layers/fake/index.js"
import { finishInterruptedChange } from "../../src/services/cycle/transaction.js"
import { resume } from "../../src/services/evolve/resume.js"
import { scoreResults } from "../../src/services/evolve/scoreResults.js"
import { kindsFor, runProcess } from "./machine.js"

const only = (disk, test) => Record.filter(disk, (_, path) => !path.endsWith("/") && test(path))
/** A rollout that was tried again is paid for twice, and a log that never began takes a name. The records say so. */
const withoutAccidents = (disk) =>
  Record.map(disk, (written, path) => {
    const text = written.replace(/\d{8}T\d{6}-/g, "")
    if (path.endsWith("baseline.json")) return JSON.stringify({ ...JSON.parse(text), scores: undefined })
    return path.endsWith("journal.md") ? text.replace(/^.*\bcost\b.*$/gm, "") : text
  })
const SCRATCH = /^\/tmp\/|^\/repo\/\.evolve\/(runs\/|(tasks\/)?\.)|\/\.(lock$|unfinished\/)/
const differing = (left, right) => Object.keys({ ...left, ...right }).filter((path) => left[path] !== right[path])
const expectSame = (files, wanted, label) => {
  const paths = differing(files, wanted)
  if (paths.length > 0) expect.fail(`${label}: ${paths.join(" ")}`)
}
const logsOf = (disk) =>
  Object.values(only(disk, (path) => /\/(runs\/[^/]*|rollouts)\.jsonl$/.test(path))).map((text) =>
    parseLog(text, Result),
  )
const rowsOf = (disk) => logsOf(disk).flatMap(({ rows }) => rows)
const attemptsOf = (disk) => rowsOf(disk).map(({ secs }) => secs)
const valueOf = ({ exit }) => (Exit.isSuccess(exit) ? exit.value : expect.fail(Cause.pretty(exit.cause)))

const firstWords = ({ args: [first] }) => (typeof first === "string" ? first.slice(0, 80) : "")

const startOf = async ({ world, before, elsewhere, run, killedAt }) => {
  let disk = { ...filesOfWorld(world), ...elsewhere }
  if (before) {
    const prepared = await runProcess(world, disk, before)
    valueOf(prepared)
    disk = prepared.disk
  }
  if (killedAt === undefined) return disk
  const { calls } = await runProcess(world, disk, killedAt.program ?? run)
  const step = calls.flatMap(({ name }, at) => (name === "Agent.run" ? [at] : [])).at(killedAt.rollout)
  const killed = await runProcess(world, disk, killedAt.program ?? run, { step, kind: "crash" })
  return Record.filter(killed.disk, (_, path) => !path.startsWith("/tmp/"))
}

/** `programs/index.ts` says what each field of a program means. */
export const simulation = async (program) => {
  const { world, run, verdict, outcome, whole, once, parts, varies, changes = [], remedy, deletesResults } = program
  const { resumes = verdict && resume } = program
  const process = (disk, effect, fault) => runProcess(world, disk, effect, fault)
  /** What a user sees: all but results and scratch folders. */
  const visible = (disk) => only(withoutAccidents(disk), (path) => !SCRATCH.test(path) && !varies?.test(path))
  const untouchable = (disk) =>
    only(disk, (path) => !["/tmp/", "/repo/.evolve/", ...changes].some((folder) => path.startsWith(folder)))
  const expectOutcome = (ended) => {
    const value = valueOf(ended)
    if (verdict) expect(value.verdict).toBe(verdict)
    outcome?.(value, ended.disk)
  }

  const start = await startOf(program)
  const unharmed = await process(start, run)
  expectOutcome(unharmed)
  const work = (disk) => [visible(disk), attemptsOf(disk)]
  expect(work(unharmed.disk), "the program has work to do").not.toEqual(work(start))
  const [origin, goal] = [visible(start), visible(unharmed.disk)]
  const truth = new Map(rowsOf(unharmed.disk).map(({ t, v, pass }) => [`${t} ${v}`, pass]))

  const expectWholeParts = (disk) => {
    const seen = visible(disk)
    for (const part of Arr.dedupe(Object.keys(seen).flatMap((path) => parts.exec(path)?.[0] ?? []))) {
      const within = (files) => only(files, (path) => path.startsWith(part))
      expect([within(origin), within(goal)], `half of ${part}`).toContainEqual(within(seen))
    }
  }

  /** Looks with a command that only reads, then resumes or repeats the command unless its work is done. */
  const recover = async (disk, again) => {
    const looked = await process(disk, (project) =>
      Effect.zipRight(finishInterruptedChange(project), Effect.option(scoreResults(project))),
    )
    const score = valueOf(looked).value
    if (verdict && score)
      expect([verdict, "RERUN", "INCONCLUSIVE"], "the verdict before recovery").toContain(score.verdict)
    if (parts) expectWholeParts(looked.disk)
    if ((whole || once) && differing(visible(looked.disk), goal).length === 0) return looked
    if (whole) expectSame(visible(looked.disk), origin, "half a change")
    if (verdict && score?.finished && score.verdict === verdict) return looked
    const advised = (error) =>
      remedy && error.remedy?.includes(remedy.says) ? remedy.program : () => Effect.fail(error)
    const repeated = verdict && score === undefined ? run : again
    const recovered = await process(looked.disk, (project) =>
      Effect.catchAll(repeated(project), (error) => advised(error)(project)),
    )
    expectOutcome(recovered)
    return recovered
  }

  const checkRecovery = async (disk, again) => {
    const { disk: after, finished } = await recover(disk, again)
    expectSame(visible(after), goal, "the files after recovery")
    expect(attemptsOf(after).toSorted(), "rollouts paid for").toEqual(
      deletesResults ? [] : [...attemptsOf(disk), ...finished].toSorted(),
    )
    const logs = logsOf(after).filter(({ header }) => header !== undefined)
    expect(logs.length, "experiments begun").toBe(logsOf(unharmed.disk).length)
    for (const { header, rows } of logs) {
      const valid = rows.filter((row) => row.valid === 1)
      const places = [({ seq }) => seq, ({ t, v, r }) => `${t} ${v} ${r}`].map(
        (place) => new Set(valid.map(place)).size,
      )
      expect([valid.length, ...places], "rollouts counted").toEqual(Array(3).fill(header.jobs ?? valid.length))
      expect(
        valid.filter(({ t, v, pass }) => pass !== (truth.get(`${t} ${v}`) ?? pass)),
        "faults taken for evidence",
      ).toEqual([])
    }
  }

  // Recovery depends on the disk alone, and many faults leave the same one.
  const recovered = new Set()
  const inject = async (fault) => {
    const { calls, disk, exit, finished, held, workspaces } = await process(start, run, fault)
    expect(calls[fault.step].name).toBe(unharmed.calls[fault.step].name)
    if (Exit.isFailure(exit)) expect(refusalOf(exit.cause)._tag, Cause.pretty(exit.cause)).not.toBe("Defect")
    expect([held, workspaces], "locks and workspaces left").toEqual([[], []])
    expectSame(untouchable(disk), untouchable(start), "the user's files")
    const kept = attemptsOf(disk)
    const lost = finished.filter((attempt) => !kept.includes(attempt))
    const writingRow = calls[fault.step].name === "Store.appender.line"
    expect(lost.length, "finished rollouts lost").toBeLessThanOrEqual(writingRow && fault.kind !== "interrupt" ? 1 : 0)
    if (program.wholeOnInterrupt && fault.kind === "interrupt")
      expect([origin, goal], "half a change").toContainEqual(visible(disk))

    const lasting = Record.filter(disk, (_, path) => !path.startsWith("/tmp/"))
    const state = JSON.stringify(lasting).replace(/\\"secs\\":\d+/g, "")
    if (recovered.has(state)) return
    recovered.add(state)
    for (const again of resumes ? [resumes, run] : [run]) await checkRecovery(lasting, again)
  }
  const faults = unharmed.calls.flatMap((call, step) =>
    kindsFor(call).map((kind) => ({ step, kind, where: `${kind} at ${call.name} ${firstWords(call)}` })),
  )
  return { faults, inject, recovered }
}
