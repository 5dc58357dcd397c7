import { expect, it } from "vitest"
import { sandbox } from "../support/sandbox.js"

const lines = (first, last) => `${first}\n\n${"same\n".repeat(12)}${last}\n`

const edited = (prepare = () => {}) => {
  const box = sandbox()
  box.configure()
  box.commit({ "src/a.js": lines("a", "b"), "docs/kept.md": "kept\n" })
  prepare(box)
  box.write({ "src/a.js": lines("c", "d"), "other/new.js": "new\n" })
  return box.json("harness", "fixpatch", "--base", "HEAD")
}

const configured = (key, value) => (box) => box.git("config", key, value)

it.each([
  ["an order file that another repository has", configured("diff.orderFile", "absent")],
  ["fused hunks", configured("diff.interHunkContext", "30")],
  ["blank lines without their space", configured("diff.suppressBlankEmpty", "true")],
  ["a sparse checkout", (box) => box.git("sparse-checkout", "set", "--cone", "src")],
  ["a replaced object", (box) => box.git("replace", "HEAD:src/a.js", "HEAD:docs/kept.md")],
])("makes the same patch with %s", async (_, prepare) => {
  const plain = await edited()
  expect(plain.files).toEqual(["other/new.js", "src/a.js"])
  expect(await edited(prepare)).toEqual(plain)
})
