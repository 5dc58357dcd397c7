import * as Schema from "effect/Schema"
import { Header, Tally } from "./Header.js"

const Share = Schema.optional(Schema.Number.pipe(Schema.greaterThan(0), Schema.lessThan(1)))
const common = {
  seed: Schema.Number,
  history: Schema.optional(Schema.Record({ key: Schema.String, value: Tally })),
  alpha: Share,
}
const tasksWith = <Fields extends Schema.Struct.Fields>(fields: Fields) =>
  Schema.Array(Schema.Struct({ id: Schema.String, ...fields }))

const isDesign = Schema.is(
  Schema.Union(
    Schema.Struct({
      policy: Schema.Literal("addition"),
      ...common,
      horizon: Schema.optional(Schema.Positive),
      candidates: Schema.NonEmptyArray(
        Schema.Struct({ arm: Schema.String, tasks: tasksWith({ theme: Schema.Boolean, reachable: Schema.Boolean }) }),
      ),
    }),
    Schema.Struct({
      policy: Schema.Literal("removal"),
      ...common,
      margin: Share,
      tasks: tasksWith({ reachable: Schema.Boolean }),
    }),
    Schema.Struct({ policy: Schema.Literal("comparison"), ...common, margin: Share, tasks: tasksWith({}) }),
    Schema.Struct({
      policy: Schema.Literal("group"),
      ...common,
      margin: Share,
      items: Schema.Array(Schema.Struct({ name: Schema.String, tasks: Schema.Array(Schema.String) })),
    }),
  ),
)

/** A header as a file must hold it. Rows that a policy chose would mislead the gates, so their design is required. */
export const StartRecord = Header.pipe(
  Schema.filter(
    ({ design, kind }) =>
      (design === undefined ? kind === "sweep" || kind === "calibrate" : isDesign(design)) || {
        path: ["design"],
        message: "is missing or describes no policy",
      },
  ),
)
