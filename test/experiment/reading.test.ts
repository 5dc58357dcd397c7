import { expect, test } from "vitest"
import { outerRecords } from "../../src/domain/files/jsonLines.js"

test.each([
  ["", [undefined, undefined]],
  ["\n \n", [undefined, undefined]],
  ['{"a":1}', [{ a: 1 }, { a: 1 }]],
  ['\uFEFF\r\n{"a":"é"} \r\nrow\n{"z":1}\r\n\r\n', [{ a: "é" }, { z: 1 }]],
  ['{"a":1}\n{"z":1}\n{"torn', [{ a: 1 }, undefined]],
])("the outer records of %j", (text, records) => {
  expect(outerRecords(Buffer.from(text))).toEqual(records)
})
