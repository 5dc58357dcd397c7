import { join } from "node:path"
import { sandbox } from "../support/sandbox.js"

export const MARKUP = `</script></title><img src=x onerror="window.ran=1"><script>window.ran=1</script>]]> \u001b]0;title\u0007 \`\`\` [a](b) @someone | x`

/** A repository with one finished sweep: the candidate passes both tasks, and the base only the first. */
export const sweptRepository = (name = "whole-cents") => {
  const repo = sandbox()
  const rows = Array.from({ length: 12 }, (_, seq) => {
    const [t, v] = [seq < 6 ? "01" : "02", seq % 2 ? "cand" : "base"]
    const skills = v === "cand" ? [name] : []
    const pass = Number(v === "cand" || t === "01")
    repo.write({
      [`.evolve/runs/1/${seq}.1/steps.json`]: JSON.stringify([
        { _tag: "Message", text: MARKUP },
        { _tag: "Tool", name: "Bash", input: { command: `echo ${seq}` }, output: MARKUP, failed: false },
      ]),
      [`.evolve/runs/1/${seq}.1/changes.diff`]: `+edit ${seq}\n-${MARKUP}\n`,
      [`.evolve/runs/1/${seq}.1/check.txt`]: pass ? "ok" : `${MARKUP}\nAssertionError: 2 is not 3\nexit 1`,
    })
    return {
      v,
      t,
      r: Math.floor((seq % 6) / 2) + 1,
      seq,
      attempt: 1,
      valid: 1,
      pass,
      cost_usd: 0.25,
      skills,
      visible: skills,
      claim: MARKUP,
    }
  })
  const start = {
    event: "start",
    kind: "sweep",
    phase: "confirm",
    title: name,
    candidate: name,
    arms: ["base", "cand"],
    k: 3,
    task_titles: { "01": MARKUP },
  }
  const records = [start, ...rows, { event: "done" }].map((record) => JSON.stringify(record))
  const writeLog = (lines) => repo.write({ ".evolve/runs/1.jsonl": `${lines.join("\n")}\n` })
  writeLog(records)
  return { ...repo, records, writeLog, page: join(repo.root, ".evolve/runs/report.html") }
}
