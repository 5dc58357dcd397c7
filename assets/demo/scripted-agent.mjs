// The demo's stand-in for a coding agent. It is a script, not a model: it writes the formula that the prompt
// spells out, and rounds it if a rule that applies to the file tells it to.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs"

const [, file, formula] = /In (\S+), return `(.+)`/.exec(readFileSync(0, "utf8"))

const rules = (existsSync(".claude/rules") ? readdirSync(".claude/rules") : [])
  .map((name) => ({ name: name.replace(/\.md$/, ""), text: readFileSync(`.claude/rules/${name}`, "utf8") }))
  .filter(({ text }) => file.startsWith(/- "(.*)\*\*"/.exec(text)?.[1] ?? ""))

const rounds = rules.some(({ text }) => text.includes("Math.round"))
writeFileSync(file, readFileSync(file, "utf8").replace("NaN", rounds ? `Math.round(${formula})` : formula))

const names = rules.map(({ name }) => name)
console.log(JSON.stringify({ rules: names, visible: names, cost_usd: 0, claim: `Filled in ${file}.` }))
