import * as Arbitrary from "effect/Arbitrary"
import * as FastCheck from "effect/FastCheck"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { expect, test } from "vitest"
import { Header } from "../../src/domain/evolve/Header.js"
import { StartRecord } from "../../src/domain/evolve/StartRecord.js"
import { RolloutResult } from "../../src/domain/experiment/Job.js"
import { End } from "../../src/domain/experiment/Log.js"
import { Placement } from "../../src/domain/experiment/Row.js"
import { outerRecords } from "../../src/domain/files/jsonLines.js"
import { quickDecoder } from "../../src/domain/files/quickDecoder.js"
import { ReportedResult } from "../../src/domain/report/Rollout.js"

const strays = [
  undefined,
  null,
  0,
  1,
  2,
  "",
  "sweep",
  true,
  [],
  ["a"],
  [1],
  {},
  { a: "b" },
  JSON.parse('{"__proto__":"a"}'),
]

/** The value, and each that differs from it in one place. */
const variants = (value: unknown): ReadonlyArray<unknown> => {
  if (typeof value !== "object" || value === null) return strays
  const changed = Object.entries(value)
    .slice(0, Array.isArray(value) ? 1 : undefined)
    .flatMap(([key, inner]) =>
      variants(inner).map((other) => Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: other })),
    )
  return [value, { ...value, extra: 1 }, ...strays, ...changed]
}

test.each([
  ["a placement", Placement, Placement],
  ["a result", RolloutResult, RolloutResult],
  ["a reported result", ReportedResult, ReportedResult],
  ["a start record", StartRecord, Header],
  ["an end record", End, End],
])("the quick decoder agrees with Schema on %s, sound or damaged", (_, schema, like) => {
  const [quick, exact] = [quickDecoder(schema), Schema.decodeUnknownOption(schema)]
  const inputs = FastCheck.sample(Arbitrary.make(like), { seed: 1, numRuns: 8 })
    .flatMap(variants)
    .map((value) => JSON.parse(JSON.stringify(value ?? null)))
  const decoded = inputs.map((input) => JSON.stringify(quick(input)))
  expect(decoded).toEqual(inputs.map((input) => JSON.stringify(Option.getOrUndefined(exact(input)))))
  expect(decoded.filter(Boolean).length).toBeGreaterThan(20)
})

test.each([
  ["", [undefined, undefined]],
  ["\n \n", [undefined, undefined]],
  ['{"a":1}', [{ a: 1 }, { a: 1 }]],
  ['\uFEFF\r\n{"a":"é"} \r\nrow\n{"z":1}\r\n\r\n', [{ a: "é" }, { z: 1 }]],
  ['{"a":1}\n{"z":1}\n{"torn', [{ a: 1 }, undefined]],
])("the outer records of %j", (text, records) => {
  expect(outerRecords(Buffer.from(text))).toEqual(records)
})
