import { textFile, textOf } from "../files/Bundle.js"
import { sha256 } from "../files/digest.js"
import type { HiddenTests } from "./checkScript.js"

/**
 * `go test -json` is made from what the test program prints, so code that prints results and exits could pass.
 * One more test beside each hidden one, with a name that only the task knows, rules that out.
 */
export const withGoCanaries = (hidden: HiddenTests, commit: string): HiddenTests => ({
  ...hidden,
  files: hidden.files.flatMap((file) => {
    const name = file.path.endsWith("_test.go") ? /^package (\w+)/m.exec(textOf(file))?.[1] : undefined
    if (name === undefined) return [file]
    const test = `func TestCortex${sha256(commit + file.path).slice(0, 16)}(t *testing.T) {}`
    const path = file.path.replace(/_test\.go$/, "_cortex_test.go")
    return [file, textFile(path, `package ${name}\n\nimport "testing"\n\n${test}\n`)]
  }),
})
