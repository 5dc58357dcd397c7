// The programs that make, prove, move and exchange tasks.
import { textFile } from "../../../src/domain/files/Bundle.js"
import { decideProposals } from "../../../src/services/evidence/decideProposals.js"
import { sweep } from "../../../src/services/evolve/sweep.js"
import { exportAtif } from "../../../src/services/interchange/exportAtif.js"
import { exportHarbor } from "../../../src/services/interchange/exportHarbor.js"
import { exportSweBench } from "../../../src/services/interchange/exportSweBench.js"
import { importTasks } from "../../../src/services/interchange/importTasks.js"
import { mine } from "../../../src/services/mining/mine.js"
import { preflight } from "../../../src/services/preflight/preflight.js"
import { createTask } from "../../../src/services/tasks/createTask.js"
import { newTask } from "../../../src/services/tasks/newTask.js"
import { removeTask } from "../../../src/services/tasks/removeTask.js"
import { said, transcript, typed } from "../../evidence/support.js"
import { obedient, shop } from "../../support/fakeShop.js"
import { BASE } from "../git.js"
import { NOW } from "../machine.js"
import { inTurn, shipped, using } from "./support.js"

const [one, two] = [1, 2].map((size) => shop({ size }))

const session = transcript(
  [
    typed("Add a parser."),
    said("Done, with a regex."),
    typed("No, don't use a regex here. Use the tokenizer instead."),
  ],
  { at: NOW },
)

const history = {
  ...one,
  tasks: {},
  committed: { "src/total.js": "export const total = 1\n", "test/total.test.js": "expect(total).toBe(1)\n" },
  fix: {
    message:
      "Count the delivery charge in the total of an order\n\nThe total left it out, so customers paid too little.",
    files: { "src/total.js": "export const total = 2\n", "test/total.test.js": "expect(total).toBe(2)\n" },
  },
  shell: (_, tree) => tree["src/total.js"].includes("2"),
}

const named = shop({
  size: 1,
  files: {
    ".evolve/tasks/01/check.sh": "pytest > $CORTEX_REPORT\n",
    ".evolve/tasks/01/hidden/test_a.py.hidden": "def test_a(): pass\n",
    ".evolve/tasks/01/tests.json": JSON.stringify({
      runner: "pytest",
      test_commands: [],
      files: ["test_a.py"],
      fail_to_pass: ["test_a.py::test_a"],
      pass_to_pass: [],
    }),
  },
})

const instances = ["01", "02"].map((id) =>
  JSON.stringify({
    instance_id: id,
    base_commit: BASE,
    problem_statement: `Mend part ${id}`,
    patch: `--- a/src/${id}.txt\n+++ b/src/${id}.txt\n@@ -1 +1 @@\n-broken\n+fixed\n`,
    FAIL_TO_PASS: ["test_a.py::test_a"],
  }),
)

const aTask = /^\/repo\/\.evolve\/tasks\/\d+\//
const exporting = {
  changes: ["/out"],
  parts: /^\/out\/[^/]+\//,
  once: true,
  alwaysAt: /^crash at (FileSystem.(rename|writeFile .*toml)|Store.write)/,
}

export const tasks = {
  preflight: {
    world: shop({ size: 2, files: { ".evolve/tasks/02/check.sh": "grep -q broken src/02.txt" } }),
    run: preflight,
  },
  "task create": {
    world: one,
    run: using(createTask, {
      title: "New",
      baseSha: BASE,
      files: [textFile("prompt.txt", "Mend it."), textFile("check.sh", "false")],
    }),
    whole: true,
  },
  "task new": { world: history, run: using(newTask, { base: BASE, head: "HEAD" }), whole: true },
  "task remove": { world: one, run: using(removeTask, "01"), whole: true },
  harvest: {
    world: one,
    elsewhere: { "/home/user/.claude/projects/-repo/a.jsonl": session },
    run: using(decideProposals, { accept: ["all"] }),
    whole: true,
  },
  mine: { world: history, run: using(mine, { count: 1, command: "node --test" }), whole: true },
  "import swebench": {
    world: { ...two, tasks: {} },
    elsewhere: { ...shipped("assets/reporters"), "/in.jsonl": instances.join("\n") },
    run: using(importTasks, { source: "/in.jsonl" }),
    parts: aTask,
  },
  "import harbor": {
    world: two,
    before: inTurn(using(exportHarbor, { out: "/in" }), using(removeTask, "01"), using(removeTask, "02")),
    run: using(importTasks, { source: "/in" }),
    alwaysAt: /^fail at FileSystem.exists/,
    parts: aTask,
  },
  "export swebench": {
    world: named,
    run: using(exportSweBench, { out: "/out.jsonl" }),
    changes: ["/out"],
    whole: true,
  },
  "export harbor": { world: two, run: using(exportHarbor, { out: "/out" }), ...exporting },
  "export atif": {
    world: shop({ size: 1, agent: (given) => ({ ...obedient(given), steps: [{ _tag: "Message", text: "Done." }] }) }),
    before: using(sweep, { candidate: "helpful", k: 1 }),
    run: using(exportAtif, { out: "/out" }),
    ...exporting,
  },
}
