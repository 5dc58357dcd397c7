// Crashes, interrupts and fails each port call of each program that writes, recovers as a user would, and checks what
// is left. A seeded sample runs by default; CORTEX_FAULTS=all runs every fault, and a number runs that many a program.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Random from "effect/Random"
import * as Record from "effect/Record"
import { afterAll, expect, it, vi } from "vitest"
import { refusalOf } from "../../src/cli/framework/failure.js"
import { RolloutResult } from "../../src/domain/experiment/Job.js"
import { parseLog } from "../../src/domain/experiment/Log.js"
import { filesOfWorld } from "../../src/layers/fake/index.js"
import { finishInterruptedChange } from "../../src/services/cycle/transaction.js"
import { resume } from "../../src/services/evolve/resume.js"
import { scoreResults } from "../../src/services/evolve/scoreResults.js"
import { kindsFor, runProcess } from "./machine.js"
import { programs } from "./programs.js"

// A forecast is pure and rehearses whole experiments, so each is worked out once.
vi.mock("../../src/domain/evolve/policyOf.js", async (original) => {
  const [module, known] = [await original(), {}]
  return { ...module, forecastOf: (design) => (known[JSON.stringify(design)] ??= module.forecastOf(design)) }
})

const { CORTEX_FAULTS: wanted } = process.env
const FAULTS_EACH = wanted === "all" ? Infinity : Number(wanted ?? 8)

const only = (disk, test) => Record.filter(disk, (_, path) => !path.endsWith("/") && test(path))
/** A rollout that was tried again is paid for twice, and the journal says so. */
const withoutCosts = (disk) =>
  Record.map(disk, (text, path) => (path.endsWith("journal.md") ? text.replace(/^.*\bcost\b.*$/gm, "") : text))
/** What a user sees of the repository: all but results and Cortex's scratch folders. */
const visible = (disk) => only(withoutCosts(disk), (path) => /^\/repo\/(?!\.evolve\/(runs\/|(tasks\/)?\.))/.test(path))
const sameFiles = (left, right) =>
  Record.size(left) === Record.size(right) && Record.every(left, (text, path) => right[path] === text)
const logsOf = (disk) =>
  Object.values(only(disk, (path) => /runs\/[^/]*\.jsonl$/.test(path))).map((text) => parseLog(text, RolloutResult))
const rowsOf = (disk) => logsOf(disk).flatMap(({ rows }) => rows)
const claimsOf = (disk) => rowsOf(disk).flatMap(({ claim }) => claim ?? [])
const valueOf = ({ exit }) => (Exit.isSuccess(exit) ? exit.value : expect.fail(Cause.pretty(exit.cause)))

const simulation = async ({
  world,
  before,
  elsewhere,
  run,
  verdict,
  whole,
  changes,
  deletesResults,
  bareResume = true,
}) => {
  const process = (disk, program, fault) => runProcess(world, disk, program, fault)
  let start = { ...filesOfWorld(world), ...elsewhere }
  if (before) {
    const prepared = await process(start, before)
    valueOf(prepared)
    start = prepared.disk
  }
  const unharmed = await process(start, run)
  expect(valueOf(unharmed)?.verdict).toBe(verdict ?? valueOf(unharmed)?.verdict)
  const work = (disk) => [visible(disk), claimsOf(disk)]
  expect(work(unharmed.disk), "the program has work to do").not.toEqual(work(start))
  const [origin, goal] = [visible(start), visible(unharmed.disk)]
  const untouchable = (disk) =>
    only(
      disk,
      (path) =>
        path.startsWith("/repo/") &&
        !path.startsWith("/repo/.evolve/") &&
        (changes === undefined || !path.startsWith(`/repo/${changes}`)),
    )
  const truth = new Map(rowsOf(unharmed.disk).map(({ t, v, pass }) => [`${t} ${v}`, pass]))

  /** Looks with a command that only reads, then resumes or repeats the command unless its work is done. */
  const recover = async (disk, byResume) => {
    const looked = await process(disk, (project) =>
      Effect.zipRight(finishInterruptedChange(project), Effect.option(scoreResults(project))),
    )
    const score = valueOf(looked).value
    if (verdict && score)
      expect([verdict, "RERUN", "INCONCLUSIVE"], "the verdict before recovery").toContain(score.verdict)
    if (whole && sameFiles(visible(looked.disk), goal)) return looked
    if (whole) expect(visible(looked.disk), "half a change").toEqual(origin)
    if (verdict && score?.finished && score.verdict === verdict) return looked
    const resumes = verdict && byResume && bareResume && score !== undefined
    const recovered = await process(looked.disk, resumes ? resume : run)
    expect(valueOf(recovered)?.verdict).toBe(verdict ?? valueOf(recovered)?.verdict)
    return recovered
  }

  const checkRecovery = async (disk, byResume) => {
    const { disk: after, finished } = await recover(disk, byResume)
    expect(visible(after), "the repository after recovery").toEqual(goal)
    expect(claimsOf(after).toSorted(), "rollouts paid for").toEqual(
      deletesResults ? [] : [...claimsOf(disk), ...finished].toSorted(),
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
    expect(untouchable(disk), "the user's files").toEqual(untouchable(start))
    const lost = finished.filter((claim) => claim !== null && !claimsOf(disk).includes(claim))
    const writingRow = calls[fault.step].name === "Store.appender.line"
    expect(lost.length, "finished rollouts lost").toBeLessThanOrEqual(writingRow && fault.kind !== "interrupt" ? 1 : 0)

    const lasting = Record.filter(disk, (_, path) => !path.startsWith("/tmp/"))
    const state = JSON.stringify(lasting).replace(/run \d+/g, "")
    if (recovered.has(state)) return
    recovered.add(state)
    for (const byResume of verdict && bareResume ? [true, false] : [false]) await checkRecovery(lasting, byResume)
  }
  const faults = unharmed.calls.flatMap((call, step) => kindsFor(call).map((kind) => ({ step, kind, call })))
  return { faults, inject, recovered }
}

const tally = {}
afterAll(() => void (wanted && console.table(tally)))

it.each(Object.keys(programs))(
  "%s survives a fault at any step",
  async (name) => {
    const { faults, inject, recovered } = await simulation(programs[name])
    const chosen = [...Effect.runSync(Random.make(name).shuffle(faults))].slice(0, FAULTS_EACH)
    const broken = []
    for (const { call, ...fault } of chosen) {
      await inject(fault).catch(({ message }) =>
        broken.push(
          `${fault.kind} at ${fault.step}, ${call.name} ${typeof call.args[0] === "string" ? call.args[0].slice(0, 60) : ""}: ${message.split("\n    at")[0]}`,
        ),
      )
      // Lets the test runner be heard.
      await new Promise(setImmediate)
    }
    tally[name] = { possible: faults.length, injected: chosen.length, disks: recovered.size, broken: broken.length }
    expect(broken.slice(0, 5)).toEqual([])
  },
  3_600_000,
)
