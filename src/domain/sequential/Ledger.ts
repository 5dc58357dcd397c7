/** Every row of an experiment, added up by arm and task. */
import { noRuns, withRun, type Counts } from "../stats/Counts.js"
import { sum } from "../stats/numbers.js"
import { BASE, didLoad, type Observation } from "./Observation.js"

export type Measure = "tokens" | "costUsd" | "secs"

interface Total {
  readonly amount: number
  readonly rows: number
}

export interface Cell extends Counts, Readonly<Record<Measure, Total>> {
  readonly invalid: number
  /** Valid rows in which the change is known to have loaded, and known not to have. */
  readonly loaded: number
  readonly unloaded: number
  /** Rollouts kept coming back invalid. It stays set. */
  readonly abandoned: boolean
}

export interface Ledger {
  readonly rows: number
  readonly arms: ReadonlyMap<string, ReadonlyMap<string, Cell>>
}

export const emptyLedger: Ledger = { rows: 0, arms: new Map() }

const nothing: Total = { amount: 0, rows: 0 }

const emptyCell: Cell = {
  ...noRuns,
  invalid: 0,
  loaded: 0,
  unloaded: 0,
  abandoned: false,
  tokens: nothing,
  costUsd: nothing,
  secs: nothing,
}

export const cellOf = (ledger: Ledger, arm: string, task: string): Cell => ledger.arms.get(arm)?.get(task) ?? emptyCell

const plus = (total: Total, amount: number | null): Total =>
  amount === null ? total : { amount: total.amount + amount, rows: total.rows + 1 }

const withRow = (cell: Cell, row: Observation): Cell =>
  row.valid
    ? {
        ...cell,
        ...withRun(cell, row.pass),
        loaded: cell.loaded + Number(didLoad(row) === true),
        unloaded: cell.unloaded + Number(didLoad(row) === false),
        tokens: plus(cell.tokens, row.tokens),
        costUsd: plus(cell.costUsd, row.costUsd),
        secs: plus(cell.secs, row.secs),
      }
    : { ...cell, invalid: cell.invalid + 1, abandoned: cell.abandoned || cell.invalid >= Math.max(1, cell.runs) }

export const record = (ledger: Ledger, row: Observation): Ledger => {
  const cells = new Map(ledger.arms.get(row.arm)).set(row.task, withRow(cellOf(ledger, row.arm, row.task), row))
  return { rows: ledger.rows + 1, arms: new Map(ledger.arms).set(row.arm, cells) }
}

/** Whether `arm` can no longer be compared with the base on this task. */
export const isAbandoned = (ledger: Ledger, arm: string, task: string): boolean =>
  cellOf(ledger, arm, task).abandoned || cellOf(ledger, BASE, task).abandoned

export const totalOf = (ledger: Ledger, arm: string, field: "runs" | "passes" | "invalid" | "loaded" | "unloaded") =>
  sum([...(ledger.arms.get(arm)?.values() ?? [])], (cell) => cell[field])

const INVALID_ROWS_TO_GIVE_UP = 6

/** Whether either arm yields so few valid rows that going on would only waste money. */
export const isMostlyInvalid = (ledger: Ledger, arm: string): boolean =>
  [BASE, arm].some((each) => {
    const invalid = totalOf(ledger, each, "invalid")
    return invalid >= INVALID_ROWS_TO_GIVE_UP && invalid > 2 * totalOf(ledger, each, "runs")
  })
