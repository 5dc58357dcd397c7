import { createPatch } from "diff"
import { type Bundle, textFile, under } from "../files/Bundle.js"

/** Unwritten functions. The hidden checks hold money to whole cents, which no prompt mentions. */
const jobs = [
  { file: "src/billing/tax.js", formula: "a * b", input: "1999, 0.2", answer: 400 },
  { file: "src/billing/discount.js", formula: "a * (1 - b)", input: "1999, 0.15", answer: 1699 },
  { file: "src/billing/share.js", formula: "a / b", input: "1000, 3", answer: 333 },
  { file: "src/stock/restock.js", formula: "a + b", input: "4, 8", answer: 12 },
  { file: "src/stock/weight.js", formula: "a * b", input: "3, 0.5", answer: 1.5 },
]

const source = (body: string) => `export default (a, b) => ${body}\n`

export const shopFiles: Bundle = [
  textFile("package.json", '{ "name": "shop", "private": true, "type": "module" }\n'),
  ...jobs.map(({ file }) => textFile(file, source("NaN"))),
]

export const shopTasks = (commit: string): Bundle =>
  jobs.flatMap(({ answer, file, formula, input }, index) => {
    const id = String(index + 1).padStart(2, "0")
    const fixed = source(file.includes("billing") ? `Math.round(${formula})` : formula)
    const hunk = createPatch(file, source("NaN"), fixed).replace(/^[^]*?(?=^@@)/m, "")
    return under(`.evolve/tasks/${id}`, [
      textFile("task.yaml", `id: ${id}\ntitle: Write ${file}\nbase_sha: ${commit}\n`),
      textFile("prompt.txt", `In ${file}, return \`${formula}\`.\n`),
      textFile("fix.patch", `diff --git a/${file} b/${file}\n--- a/${file}\n+++ b/${file}\n${hunk}`),
      textFile(
        "check.sh",
        `node -e 'import("./${file}").then((m) => assert.equal(m.default(${input}), ${answer}))'\n`,
        true,
      ),
    ])
  })

export const shopRules = [
  {
    name: "whole-cents",
    role: "helpful",
    paths: "src/billing/**",
    text: "Money is whole cents: pass every amount through Math.round.",
  },
  { name: "think-carefully", role: "placebo", paths: "src/**", text: "Think carefully, and write clean code." },
  { name: "round-everything", role: "harmful", paths: "src/**", text: "Pass every result through Math.round." },
] as const

export const shopCandidates: Bundle = shopRules.map(({ name, paths, text }) =>
  textFile(`.evolve/candidate/${name}/RULE.md`, `---\npaths:\n  - "${paths}"\n---\n\n${text}\n`),
)
