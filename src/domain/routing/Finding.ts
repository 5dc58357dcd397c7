import * as Schema from "effect/Schema"
import { count } from "../wording.js"
import type { Item, Kind } from "./Item.js"

export interface Finding {
  /** A note marks a departure from the Agent Skills specification that Claude Code does not mind. */
  readonly severity: "error" | "warning" | "note"
  readonly code: string
  /** Null when the finding is about no single item. */
  readonly item: string | null
  readonly kind: Kind | null
  readonly file: string
  readonly line: number
  readonly message: string
  readonly fix: string
}

export type Remark = Pick<Finding, "code" | "message" | "fix"> & Partial<Pick<Finding, "severity" | "line">>

/** A warning on the item's first line, unless the remark says otherwise. */
export const about = (item: Item, { code, fix, line = 1, message, severity = "warning" }: Remark): Finding => ({
  severity,
  code,
  item: item.name,
  kind: item.kind,
  file: item.file,
  line,
  message,
  fix,
})

export const aboutFile = (file: string, { code, fix, line = 1, message, severity = "warning" }: Remark): Finding => ({
  severity,
  code,
  item: null,
  kind: null,
  file,
  line,
  message,
  fix,
})

export const errorsOf = (findings: ReadonlyArray<Finding>): ReadonlyArray<Finding> =>
  findings.filter(({ severity }) => severity === "error")

export const describeFinding = ({ file, item, kind, line, message }: Finding): string =>
  `${item === null ? "" : `${kind} ${item}: `}${message} (${file}:${line})`

export class RoutingErrors extends Schema.TaggedError<RoutingErrors>()("RoutingErrors", {
  problems: Schema.Array(Schema.String),
  remedy: Schema.String,
}) {
  override get message() {
    return this.problems.length === 1
      ? (this.problems[0] ?? "")
      : [`${count(this.problems.length, "routing error")}:`, ...this.problems].join("\n  ")
  }
}

/** The refusal that these findings call for, if any is an error. */
export const refusalFor = (findings: ReadonlyArray<Finding>): RoutingErrors | undefined => {
  const errors = errorsOf(findings)
  return errors.length === 0
    ? undefined
    : new RoutingErrors({
        problems: errors.map(describeFinding),
        remedy: [...new Set(errors.map(({ fix }) => fix))].join("\n"),
      })
}
