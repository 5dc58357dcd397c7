import { expect, test } from "vitest"
import { lastWords } from "../../src/domain/preflight/Finding.js"
import { withoutAdvice } from "../../src/domain/workspace/installErrors.js"

test("a failed install is summed up by its cause", () => {
  const npm = [
    "npm warn deprecated old@1.0.0",
    "npm error code E404",
    "npm error 404",
    "npm error 404  'gone@1.0.0' is not in this registry.",
    "npm error 404",
    "npm error 404 Note that you can also install from a",
    "npm error 404 tarball, folder, http url, or git url.",
    "npm error A complete log of this run can be found in: /home/a/.npm/_logs/debug-0.log",
  ]
  expect(lastWords(withoutAdvice(npm.join("\n")))).toBe(
    "npm error code E404 | npm error 404 'gone@1.0.0' is not in this registry.",
  )
  const pip = [
    "      ERROR: No matching distribution found for gone",
    "      [end of output]",
    "  note: This error originates from a subprocess, and is likely not a problem with pip.",
    "error: subprocess-exited-with-error",
    "",
    "× pip subprocess to install build dependencies did not run successfully.",
    "│ exit code: 1",
    "╰─> See above for output.",
  ]
  expect(lastWords(withoutAdvice(pip.join("\n")))).toBe("ERROR: No matching distribution found for gone")
})
