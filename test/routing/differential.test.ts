// What `cortex skills` predicts, against what the real Claude Code shows a scripted model.
import { join } from "node:path"
import { expect, test } from "vitest"
import { loadsOn, MAX_DESCRIPTION_CHARS } from "../../src/domain/routing/Item.js"
import { mockApi, runAgent, tool } from "../support/mockApi.js"
import { sandbox } from "../support/sandbox.js"
import { harness, probes } from "./loadingCases.js"

/** The rules in a request, and its listed skills with their descriptions. */
const shownIn = ({ context }) => ({
  rules: [...new Set([...context.matchAll(/MARK<([^s].*?)>/g)].map(([, name]) => name))].toSorted(),
  skills: Object.fromEntries(
    [...context.matchAll(/^- ((?:group\W)?s-[\w-]+)(?: \(\w+\))?(?:: (.*))?$/gm)].map(([, name, description = ""]) => [
      name,
      description
        .replaceAll("&lt;", "<")
        .replaceAll("&gt;", ">")
        .slice(0, MAX_DESCRIPTION_CHARS - 1),
    ]),
  ),
})

const expected = (items) => ({
  rules: items.flatMap(({ kind, name }) => (kind === "rule" ? [name] : [])).toSorted(),
  skills: Object.fromEntries(
    items
      .filter(({ kind, invocable }) => kind === "skill" && invocable)
      .map(({ name, description }) => [name, description.replace(/\s+/g, " ").slice(0, MAX_DESCRIPTION_CHARS - 1)]),
  ),
})

const connected = async (files) => {
  const box = sandbox()
  box.commit(files)
  let script = []
  const api = await mockApi(() => script)
  api.connect(box)
  /** The first and the last request of one run. */
  const run = async (steps, prompt = "Go.", ...flags) => {
    script = steps
    const start = api.requests.length
    const { code } = await runAgent(box, ["claude", "-p", prompt, "--permission-mode", "acceptEdits", ...flags])
    expect(code).toBe(0)
    return [api.requests[start], api.requests.at(-1)].map(shownIn)
  }
  return { box, run }
}

test("every glob and frontmatter form loads where it is predicted to", async () => {
  const { box, run } = await connected({ ...harness, ...Object.fromEntries(probes.map((path) => [path, "x\n"])) })
  const { items, findings } = await box.json("skills")
  const loadingOn = (path) => expected(items.filter((item) => loadsOn(item, path)))
  const alwaysOn = expected(items.filter(({ tier }) => tier.endsWith("always")))

  const everShown = new Set()
  for (const path of probes) {
    const [before, after] = await run([tool("Read", { file_path: join(box.root, path) })])
    expect(before).toEqual(alwaysOn)
    expect(after, path).toEqual(loadingOn(path))
    for (const name of [...after.rules, ...Object.keys(after.skills)]) everShown.add(name)
  }

  // The probes are all the repository's sources, so what none of them loads is DEAD. Some globs also match .claude/.
  const dead = items.filter(({ status }) => status === "DEAD").map(({ name }) => name)
  expect(dead.length).toBeGreaterThan(30)
  expect(dead.filter((name) => everShown.has(name))).toEqual([])
  const unflagged = items.filter(({ name, invocable, status }) => invocable && !everShown.has(name) && status === "ok")
  expect(unflagged).toEqual([])
  expect(findings.filter(({ code }) => code === "never-read")).toHaveLength(6)

  // Reachability counts a created file and a mention in the prompt as well.
  const [, written] = await run([tool("Write", { file_path: join(box.root, "src/new.py"), content: "x\n" })])
  expect(written).toEqual(loadingOn("src/new.py"))
  const [mentioned] = await run([], "Look at @api/x.ts please.")
  expect(mentioned.rules).toEqual(loadingOn("api/x.ts").rules)
})

test.each([
  ["claude-haiku-4-5", 30],
  ["claude-opus-5", 110],
])("the listing of %s drops the predicted descriptions", async (model, size) => {
  const skills = Array.from({ length: size }, (_, index) => [
    `.claude/skills/s-${String(index).padStart(3, "0")}/SKILL.md`,
    `---\ndescription: ${"x".repeat(500)}\n---\nBody\n`,
  ])
  const { box, run } = await connected(Object.fromEntries(skills))
  box.configure({ baseline: { model } })
  const [{ skills: listed }] = await run([], "Go.", "--model", model)
  const dropped = (await box.json("skills")).findings.filter(({ code }) => code === "description-dropped")
  expect(dropped.length).toBeGreaterThan(0)
  expect(dropped.map(({ item }) => item)).toEqual(Object.keys(listed).filter((name) => listed[name] === ""))
})
