// A repository with three tasks and a scripted agent. Tasks 01 and 02 need a changelog line, which the agent writes
// when a loaded rule mentions the changelog, or unasked on the model "new". Task 03 needs a rule that mentions cents.
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { sandbox, writeFiles } from "../support/sandbox.js"

const agent = String.raw`#!/bin/bash
prompt=$(cat)
if [ "$CORTEX_TOOLS" = 0 ]; then
  case "$prompt$(ls -A)" in *SECRET*|*src) echo '{"barren": "I saw hidden material"}'; exit;; esac
  case "$prompt" in
    *ANSWER-PROSE*) echo "I would rather not.";;
    *ANSWER-RARE*) echo '{"theme":"rare","lessons":[1],"name":"rare","kind":"rule","paths":["src/**"],"body":"x"}';;
    *"was refused"*) echo '{"theme":"tone","lessons":[1,2,3],"name":"polite","kind":"rule","paths":["src/**"],"body":"Be polite."}';;
    *ANSWER-UNREACHABLE*) echo '{"theme":"tone","lessons":[1,2,3],"name":"polite","kind":"rule","paths":["no/**"],"body":"Be polite."}';;
    *) echo 'Here it is: {"theme":"forgot the changelog","lessons":[1,2,3,4,5,6,7,8],"layer":"a side duty","name":"changelog","kind":"rule","paths":["src/**"],"body":"Add a changelog line."}';;
  esac
  exit
fi
shopt -s nullglob
text= names=
for file in .claude/rules/*.md .claude/skills/*/SKILL.md; do
  name=$(basename "$(dirname "$file")"); [ "$name" = rules ] && name=$(basename "$file" .md)
  text+=$(<"$file") names+=",\"$name\""
done
names=$(echo "$names" | cut -c2-)
file=$(echo "$prompt" | grep -o 'src/[a-z]*')
echo fixed > "$file"
[[ $file == src/c && $text != *cents* ]] && echo float > src/c
[[ $text == *changelog* || $CORTEX_MODEL == new ]] && echo entry >> CHANGELOG
echo "{\"rules\":[$names],\"tokens\":1000,\"cost_usd\":0.01}"
`

export const rule = (body) => `---\npaths:\n  - "src/**"\n---\n\n${body}\n`
export const skill = (name, body) => `---\nname: ${name}\ndescription: Use when fixing a source file\n---\n\n${body}\n`

export const tasks = [
  { id: "01", file: "src/a", check: "grep -q fixed src/a && grep -q entry CHANGELOG" },
  { id: "02", file: "src/b", check: "grep -q fixed src/b && grep -q entry CHANGELOG" },
  { id: "03", file: "src/c", check: "grep -q fixed src/c" },
]

const edit = (file, from, to) =>
  `diff --git a/${file} b/${file}\n--- a/${file}\n+++ b/${file}\n@@ -1 +1 @@\n-${from}\n+${to}\n`

/** With `bare`, the tasks and the configuration are left to the test. */
export const lab = ({ bare = false } = {}) => {
  const box = sandbox({ name: "my répo" })
  writeFiles(box.bin, { "scripted-agent": agent })
  const base = box.commit({ "src/a": "broken\n", "src/b": "broken\n", "src/c": "broken\n", CHANGELOG: "log\n" })
  const configure = (settings = {}) =>
    box.configure({
      agent: { name: "command", command: ["scripted-agent"], reports: ["loading", "cost"] },
      baseline: { model: "old" },
      measurement: { k: { confirm: 2 }, parallel: { rollouts: 1 } },
      gates: { regression_tolerance: 0.5 },
      ...settings,
    })
  if (!bare) {
    configure()
    for (const { check, file, id } of tasks) {
      writeFiles(join(box.root, ".evolve/tasks", id), {
        "task.yaml": `id: ${id}\nbase_sha: ${base}\nexclusive: false\n`,
        "prompt.txt": `Fix ${file}`,
        "check.sh": `${check} # SECRET check\n`,
        "fix.patch": edit(file, "broken", "fixed SECRET") + edit("CHANGELOG", "log", "entry"),
      })
    }
  }

  const rows = (phase) => {
    const runs = join(box.root, ".evolve/runs")
    return (box.exists(runs) ? readdirSync(runs) : [])
      .filter((name) => name.endsWith(`${phase}.jsonl`))
      .flatMap((name) => readFileSync(join(runs, name), "utf8").split("\n"))
      .filter((line) => line.includes('"pass":'))
  }
  return {
    ...box,
    base,
    configure,
    rows,
    sweep: (...args) => box.json("sweep", "--phase", "confirm", ...args),
    /** Runs a command, and kills it once it has recorded this many rollouts. */
    killAfter: async (count, phase, args) => {
      const { child, ended } = box.launch(args)
      while (child.exitCode === null && rows(phase).length < count) await sleep(5)
      child.kill("SIGKILL")
      return ended
    },
  }
}
