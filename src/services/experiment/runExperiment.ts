import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Predicate from "effect/Predicate"
import * as Queue from "effect/Queue"
import * as Schema from "effect/Schema"
import { type Caps, endEvents, latestAttempts, type Stop, type Summary } from "../../domain/experiment/Log.js"
import type { Policy } from "../../domain/experiment/Policy.js"
import type { Attempt, Placement, Result, Row, Slot } from "../../domain/experiment/Row.js"
import { Schedule } from "../../domain/experiment/Schedule.js"
import { affordsAnother, nothingSpent, spend } from "../../domain/experiment/Spending.js"
import { fingerprintOf } from "../../domain/files/digest.js"
import { note, report } from "../ports/Progress.js"
import { openLog } from "./openLog.js"

export class ExperimentPaused extends Schema.TaggedError<ExperimentPaused>()("ExperimentPaused", {
  reason: Schema.String,
  cure: Schema.String,
  resumeWith: Schema.String,
}) {
  override get message() {
    return `The experiment is paused, and its finished rollouts are kept: ${this.reason}`
  }
  get remedy() {
    return `${this.cure} Then continue with \`${this.resumeWith}\`.`
  }
}

export interface Limits {
  readonly workers: number
  /** Totals for the whole log, earlier sessions included. */
  readonly caps: Caps
  /** Further attempts at a rollout whose recourse is Retry. */
  readonly retries: number
  /** The first wait; each later one is three times as long. */
  readonly backoffSeconds: number
  /** The experiment stops once more rollouts than this have stayed invalid. */
  readonly toleratedInvalid: number
}

export interface Outcome<State, R extends Result, Verdict> {
  readonly stop: Stop
  readonly state: State
  readonly verdict: Verdict | undefined
  /** Every attempt of every session. `settledRows` gives one for each rollout. */
  readonly rows: ReadonlyArray<Row<R>>
}

export interface Experiment<State, R extends Result, I, Verdict, E, Services> {
  /** A `.jsonl` file. When it already holds rows, the experiment continues from them. */
  readonly log: string
  /** Fields of the start record. Reports read `kind`, `title` and `arms` (the baseline first). */
  readonly header: { readonly kind: string; readonly title: string; readonly arms: ReadonlyArray<string> } & Record<
    string,
    unknown
  >
  readonly result: Schema.Schema<R, I>
  readonly policy: Policy<State, Row<R>, Verdict>
  /** Runs one attempt. `key` names it, and is the same after a resume. A failure ends the experiment. */
  readonly perform: (slot: Slot, key: string) => Effect.Effect<Attempt<R>, E, Services>
  readonly limits: Limits
  readonly summarize: (outcome: Outcome<State, R, Verdict>) => Summary
  /** The command that continues this experiment. */
  readonly resumeWith: string
}

/**
 * Runs the rollouts that a policy asks for until it decides or a limit is met. Each row is on disk before the
 * policy sees it. A verdict cancels the rollouts still running; any other stop lets them finish.
 */
export const runExperiment = Effect.fn("runExperiment")(function* <State, R extends Result, I, Verdict, E, Services>(
  experiment: Experiment<State, R, I, Verdict, E, Services>,
) {
  const { caps, workers, retries, backoffSeconds, toleratedInvalid } = experiment.limits
  const log = yield* openLog(experiment.log, experiment.result, experiment.header, caps)
  const rows = [...log.earlier.rows]
  const schedule = new Schedule(experiment.policy, rows)
  const running = new Map<number, Fiber.Fiber<unknown>>()
  let spending = rows.reduce(spend, nothingSpent)
  let done = [...latestAttempts(rows).values()].filter((row) => row.valid === 1).length

  const record = Effect.fnUntraced(function* (place: Placement, { evidence, result }: Attempt<R>) {
    yield* log.row(place, result, evidence)
    const row: Row<R> = { ...place, ...result }
    rows.push(row)
    spending = spend(spending, row)
    if (place.retried !== 1) done++
    yield* report({
      _tag: "Rollout",
      task: row.t,
      arm: row.v,
      outcome: row.valid === 0 ? "invalid" : row.pass === 1 ? "pass" : "fail",
      why: row.why,
      done,
      atMost: caps.rollouts,
      running: running.size - 1,
      costUsd: spending.priced > 0 ? spending.usd : null,
      secondsLeft: ((caps.rollouts - done) * spending.seconds) / spending.attempts / workers,
      worker: Predicate.hasProperty(row, "worker") && Predicate.isString(row.worker) ? row.worker : undefined,
    })
    return row
  })

  const settle = Effect.fn("rollout")(function* (slot: Slot, earlierAttempts: number, worker: number) {
    yield* Effect.annotateCurrentSpan({ task: slot.task, arm: slot.arm, run: slot.run })
    for (let retry = 0; ; retry++) {
      const attempt = earlierAttempts + retry + 1
      const started = yield* Clock.currentTimeMillis
      // Once an attempt has returned it has been paid for, so nothing may come between it and the log.
      const { row, recourse } = yield* Effect.uninterruptibleMask((interruptible) =>
        Effect.gen(function* () {
          const made = yield* interruptible(experiment.perform(slot, fingerprintOf([experiment.log, slot, attempt])))
          const wall_secs = ((yield* Clock.currentTimeMillis) - started) / 1000
          const again = made.recourse?._tag === "Pause" || (made.recourse !== undefined && retry < retries)
          const place = { v: slot.arm, t: slot.task, r: slot.run, seq: slot.seq, attempt, w: worker, wall_secs }
          return { row: yield* record(again ? { ...place, retried: 1 } : place, made), recourse: made.recourse }
        }),
      )
      if (recourse?._tag === "Pause") {
        return yield* new ExperimentPaused({
          reason: recourse.cause,
          cure: recourse.remedy,
          resumeWith: experiment.resumeWith,
        })
      }
      if (row.retried !== 1) return { seq: slot.seq, row, outage: recourse !== undefined }
      // The attempt may have cost money. Its row stays unsettled, so a larger budget takes it up again.
      if (spending.priced > 0 && !affordsAnother(spending, running.size - 1, caps.usd)) return undefined
      yield* Effect.sleep(backoffSeconds * 1000 * 3 ** retry)
    }
  })

  type Settled = Effect.Effect.Success<ReturnType<typeof settle>>
  type Failure = Effect.Effect.Error<ReturnType<typeof settle>>
  const ended = yield* Queue.unbounded<{ worker: number; exit: Exit.Exit<Settled, Failure> }>()
  const tasksInOutage = new Set<string>()
  let invalid = 0
  let outOfMoney = false
  let failure: Exit.Exit<unknown, Failure> | undefined
  // Retries that fail on two tasks in a row mean that the service is down, not that a task is at fault.
  const unreliable = () => invalid > toleratedInvalid || tasksInOutage.size >= 2

  const fillWorkers = Effect.gen(function* () {
    for (let worker = 1; worker <= workers; worker++) {
      if (running.has(worker)) continue
      if (schedule.launched >= caps.rollouts || !affordsAnother(spending, running.size, caps.usd)) return
      const request = schedule.peek()
      if (request === undefined) return
      const { slot, attempts } = schedule.launch(request)
      const rollout = Effect.flatMap(Effect.exit(settle(slot, attempts, worker)), (exit) =>
        Queue.offer(ended, { worker, exit }),
      )
      running.set(worker, yield* Effect.fork(rollout))
    }
  })

  yield* Effect.gen(function* () {
    while (schedule.verdict === undefined) {
      if (failure === undefined && !outOfMoney && !unreliable()) yield* fillWorkers
      if (running.size === 0) return
      const { worker, exit } = yield* Queue.take(ended)
      running.delete(worker)
      if (Exit.isFailure(exit)) {
        failure ??= exit
        continue
      }
      if (exit.value === undefined) {
        outOfMoney = true
        continue
      }
      const { seq, row, outage } = exit.value
      if (row.valid === 0) invalid++
      else tasksInOutage.clear()
      if (outage) tasksInOutage.add(row.t)
      schedule.settle(seq, row)
    }
  }).pipe(
    Effect.ensuring(Effect.suspend(() => Fiber.interruptAll(running.values()))),
    Effect.onInterrupt(() => note(`Finished rollouts are kept. Continue with \`${experiment.resumeWith}\`.`)),
  )
  if (failure !== undefined && schedule.verdict === undefined) yield* failure

  const whyStopped = (): Stop => {
    if (unreliable()) return "unreliable"
    if (schedule.verdict !== undefined) return "decided"
    return !outOfMoney && schedule.peek() === undefined ? "exhausted" : "budget"
  }
  const outcome: Outcome<State, R, Verdict> = {
    stop: whyStopped(),
    state: schedule.state,
    verdict: schedule.verdict,
    rows,
  }
  const unchanged =
    rows.length === log.earlier.rows.length &&
    log.earlier.end?.stop === outcome.stop &&
    log.earlier.caps?.rollouts === caps.rollouts &&
    log.earlier.caps.usd === caps.usd
  if (!unchanged) {
    yield* log.event(endEvents[outcome.stop], {
      runs: done,
      invalid,
      jobs: schedule.launched,
      ...(outcome.stop === "budget" && { limit: caps.rollouts }),
      stop: outcome.stop,
      cancelled: running.size - (yield* Queue.size(ended)),
      summary: experiment.summarize(outcome),
    })
  }
  return outcome
}, Effect.scoped)
