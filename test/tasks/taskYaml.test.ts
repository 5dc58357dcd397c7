import * as Either from "effect/Either"
import { expect, test } from "vitest"
import { textFile } from "../../src/domain/files/Bundle.js"
import { parseTask } from "../../src/domain/tasks/Task.js"

const read = (lines) => {
  const files = { "task.yaml": `base_sha: 1234567\n${lines}\n`, "prompt.txt": "Fix it.", "check.sh": "true" }
  const task = parseTask(
    "01",
    Object.entries(files).map(([path, text]) => textFile(path, text)),
  )
  return Either.match(task, { onLeft: ({ problems }) => problems, onRight: ({ holdout }) => holdout })
}

test.each(["holdout: yes", '"holdout": true', "Hold-out: true", "hold out : true", "holdout: true\nholdout: TRUE"])(
  "%j marks a holdout",
  (lines) => expect(read(lines)).toBe(true),
)

test("a slip in a key that decides is refused, and other keys are the author's own", () => {
  expect(read("holdot: true")).toEqual(["task.yaml: unknown key holdot; did you mean holdout?"])
  expect(read("exlcusive: true")).toEqual(["task.yaml: unknown key exlcusive; did you mean exclusive?"])
  expect(read("base_sha: 7654321")).toEqual(["task.yaml gives base_sha two different values"])
  expect(read("owner: me\nsteps: 3\nhead_sha: 7654321\n# holdout: true")).toBe(false)
})

test("a NUL byte, as in a file saved as UTF-16, is named", () => {
  expect(read("title: a\0")).toEqual(["task.yaml holds a NUL byte; save it as plain UTF-8 text"])
})
