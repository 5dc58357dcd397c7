import { basename } from "node:path"
import { knownTotal, type Log } from "../experiment/Log.js"
import type { Interval } from "../stats/difference.js"
import { count } from "../wording.js"
import type { Laid } from "./grid.js"
import { type ReportedResult, rolloutsOf } from "./Rollout.js"

export type ReportedLog = Log<typeof ReportedResult.Type>

/** Where one candidate, item or arm stands. */
export interface Finding {
  readonly name: string
  readonly verdict: string
  readonly because: ReadonlyArray<string>
  readonly effect: Interval | null
}

/** What an experiment concluded, in terms common to all kinds. */
export interface Conclusion {
  /** One word, which `--require` tests. */
  readonly verdict: string
  /** The verdict as a sentence. */
  readonly headline: string
  readonly because: ReadonlyArray<string>
  readonly findings: ReadonlyArray<Finding>
  readonly notes: ReadonlyArray<string>
  readonly next: string | null
}

/** An experiment of any kind, as reports show it. It is plain JSON. */
export interface Experiment extends Conclusion, Laid {
  readonly file: string
  readonly kind: string
  readonly title: string
  /** Milliseconds since 1970. */
  readonly started: number | null
  /** What is damaged or unfinished. Every format shows these first. */
  readonly warnings: ReadonlyArray<string>
  readonly task_titles: Readonly<Record<string, string>>
  /** The items under test, each with the arm that holds it. */
  readonly tested: ReadonlyArray<{ readonly item: string; readonly arm: string }>
  /** The tasks that the effects are averaged over, in words. */
  readonly effect_on: string
  readonly cost_usd: number | null
  readonly tokens: number | null
  readonly elapsed_secs: number | null
  /** What the verdict is bound to. */
  readonly conditions: Readonly<Record<string, string>>
}

const instantOf = (record: { readonly epoch?: unknown; readonly t?: unknown } | undefined): number | null => {
  const millis = new Date(typeof record?.epoch === "number" ? record.epoch * 1000 : String(record?.t)).getTime()
  return Number.isNaN(millis) ? null : millis
}

const textOf = (value: unknown) => (typeof value === "string" && value !== "" ? value : undefined)

const warningsOf = ({ damaged, end }: ReportedLog, running: boolean) =>
  [
    damaged.length > 0 &&
      `The log is damaged: ${count(damaged.length, "line")} could not be read (${damaged.slice(0, 10).join(", ")}${damaged.length > 10 ? ", …" : ""}). Rollouts may be missing here.`,
    end === undefined &&
      (running ? "The experiment is still running." : "The experiment is unfinished: it was interrupted or paused."),
    end?.event === "truncated" && "The experiment is unfinished: it stopped at its budget.",
    end?.event === "incomplete" && "The experiment is unfinished: too many rollouts were invalid.",
  ].filter((warning) => warning !== false)

/** All that a log says without being scored. */
export const factsOf = (file: string, log: ReportedLog, running: boolean): Omit<Experiment, keyof Conclusion> => {
  const { header = {}, rows } = log
  const rollouts = rolloutsOf(rows)
  const named: ReadonlyArray<unknown> = Array.isArray(header.arms)
    ? header.arms
    : rollouts.map(({ arm }) => arm).filter((arm) => arm === "base")
  const [started, ended] = [instantOf(header), instantOf(log.end)]
  const conditions = {
    Model: header.model,
    "Agent version": header.cli_version,
    Isolation: header.isolation,
    "Base harness": header.harness_base,
    "Changed harness": header.harness_cand,
    Tasks: header.tasks_hash,
  }
  return {
    file,
    kind: textOf(header.kind) ?? "experiment",
    title: textOf(header.title) ?? textOf(header.candidate) ?? basename(file),
    started,
    warnings: warningsOf(log, running),
    arms: [...new Set([...named.flatMap((arm) => textOf(arm) ?? []), ...rollouts.map(({ arm }) => arm)])],
    rollouts,
    task_titles: {},
    tested: [],
    effect_on: "the tasks that ran in both arms",
    cost_usd: knownTotal(rows.map((row) => row.cost_usd)),
    tokens: knownTotal(rows.map((row) => row.tokens)),
    elapsed_secs: started === null || ended === null ? null : (ended - started) / 1000,
    conditions: Object.fromEntries(
      Object.entries(conditions).flatMap(([name, value]) => (textOf(value) ? [[name, String(value)]] : [])),
    ),
  }
}
export type Facts = ReturnType<typeof factsOf>

export const titleOfTask = ({ task_titles }: Experiment, task: string): string =>
  (Object.hasOwn(task_titles, task) && task_titles[task]) || ""
