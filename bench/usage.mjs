// How fast `cortex usage` reads transcripts, beside a bare loop that only parses the same lines.
// The transcripts are simulated, in Claude Code's shape. Usage: node bench/usage.mjs [megabytes]
import { join } from "node:path"
import { env, executable, git, repeat, scratch, timedWithPeak, write } from "./support.mjs"

const megabytes = Number(process.argv[2] ?? 1000)
const [root, sessions] = [join(scratch, "repo"), join(env.HOME, ".claude/projects/repo")]

const SOURCE_LINE = '  12\tconst label = total > 0 ? "paid → done" : `due ${day}`\n'

/** Tool results run from 120 bytes to 30 kB, and each call brings bookkeeping records with it. */
const exchange = (sessionId, step) => {
  const file_path = join(root, `src/area${step % 40}/file${(step * 7) % 500}.js`)
  const content = SOURCE_LINE.repeat(2 ** (1 + (step % 9)))
  const call =
    step % 25 === 0 ? { name: "Skill", input: { skill: `skill${step % 20}` } } : { name: "Read", input: { file_path } }
  const usage = { input_tokens: 1000, cache_read_input_tokens: 20_000, output_tokens: 50 }
  const common = { parentUuid: crypto.randomUUID(), isSidechain: false, timestamp: new Date(), cwd: root, sessionId }
  return [
    ...(step % 15 === 0 ? [{ type: "user", message: { content: "Fix the total." }, promptSource: "typed" }] : []),
    { type: "assistant", message: { content: [{ type: "tool_use", id: `call${step}`, ...call }], usage } },
    { type: "api-request", params: { model: "model", betas: ["one", "two"] }, tail: [crypto.randomUUID()] },
    { type: "user", message: { content: [{ type: "tool_result", tool_use_id: `call${step}`, content }] } },
    { type: "attachment", attachment: { type: "total_tokens_reminder", text: "1000 tokens left" } },
  ].map((record) => `${JSON.stringify({ ...common, ...record })}\n`)
}

const BARE_LOOP = `
  const fs = require("fs")
  ;(async () => {
    for (const name of fs.readdirSync(process.argv[1]))
      for await (const line of require("readline").createInterface(fs.createReadStream(process.argv[1] + "/" + name)))
        JSON.parse(line)
  })()`

const measure = (args, bytes) => {
  const run = timedWithPeak(root, args)
  return {
    "MB/s": Math.round(bytes / 1e6 / run.seconds),
    "MB per CPU second": Math.round(bytes / 1e6 / run.cpu),
    "peak MB": run.megabytes,
  }
}

for (let index = 0; index < 20; index++) {
  write(root, {
    [`.claude/skills/skill${index}/SKILL.md`]: "---\ndescription: A skill\n---\nSteps.\n",
    [`.claude/rules/rule${index}.md`]: `---\npaths: ["src/area${index}/**"]\n---\nA rule.\n`,
  })
}
git(root, "init", "-q")
let bytes = 0
for (let index = 0; bytes < megabytes * 1e6; index++) {
  const text = Buffer.from(
    repeat(10 * 3 ** (index % 7), (step) => exchange(`session${index}`, step))
      .flat()
      .join(""),
  )
  write(sessions, { [`session${index}.jsonl`]: text })
  bytes += text.length
}
console.log(`${Math.round(bytes / 1e6)} MB of simulated transcripts`)
console.table({
  "cortex usage": measure([executable, "usage"], bytes),
  "readline and JSON.parse": measure(["-e", BARE_LOOP, sessions], bytes),
})
