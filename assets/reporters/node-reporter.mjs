// Yields a JSON line for each test that `node --test` runs.
import { relative, resolve } from "node:path"
import { fileURLToPath } from "node:url"

export default async function* report(events) {
  const titles = []
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name)
    if (type !== "test:pass" && type !== "test:fail") continue
    const file = data.file?.startsWith("file:") ? fileURLToPath(data.file) : data.file
    // A file that runs no test is reported as one, and passes on any exit status of 0.
    if (!file || resolve(data.name) === file || data.details?.type === "suite") continue
    const id = [relative(process.cwd(), file), ...titles.slice(0, data.nesting), data.name].join(" > ")
    const status = data.skip || data.todo ? "skip" : type.slice("test:".length)
    yield JSON.stringify({ id, status }) + "\n"
  }
}
