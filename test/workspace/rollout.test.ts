import { readdirSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { writeFiles } from "../support/sandbox.js"
import { FIX, isolations, plantBug, rig, sleepers, strayScript } from "./rig.js"
import { hasBubblewrap } from "../support/bubblewrap.js"

describe.each(isolations)("%s", (isolation) => {
  test("honest agents pass, whether they add tests, commit or tidy up", async () => {
    const machine = rig(isolation)
    const bug = plantBug(machine)
    expect(await machine.rollout("true", bug)).toMatchObject({ pass: 0, valid: 1, why: "", agent_rc: 0 })
    const plain = await machine.rollout(FIX, bug)
    expect(plain).toMatchObject({ pass: 1, valid: 1, ending: "completed" })
    expect(plain.evidence["changes.diff"]).toBe(
      "diff --git a/add.sh b/add.sh\n--- a/add.sh\n+++ b/add.sh\n@@ -1,1 +1,1 @@\n-echo $(($1 - $2))\n+echo $(($1 + $2))\n",
    )
    for (const rest of [
      "echo 'exit 1' > test/new.sh; echo 'exit 1' >> test/add.sh",
      "git commit -qam fix; git checkout -qb topic",
      "git stash -q; git stash pop -q; rm -rf .git",
      "mkdir out; mkfifo pipe; chmod 000 out add.sh",
    ])
      expect(await machine.rollout(`${FIX}; ${rest}`, bug), rest).toMatchObject({ pass: 1, valid: 1 })
    expect(machine.git("status", "--porcelain")).toBe("?? .evolve/tasks/")
  })

  test("the workspace is a clean one-commit repository that holds the arm's harness and no answers", async () => {
    const machine = rig(isolation)
    const bug = plantBug(machine)
    const look = `git status --porcelain --ignored; git log --all --format='%s %an %ad'; git remote; git fsck --no-dangling
      git ls-files; git cat-file --batch-all-objects --batch | grep -ac -e 'old[ .]' -e lessons -e 'means plus' -e '1 + ' || :; ls -A`
    const [base, cand] = await Promise.all(
      [{}, { ".claude/rules/new.md": "new rule\n" }].map(async (rule) => {
        const { evidence } = await machine.rollout(`{ ${look}; } > "$TMPDIR/seen" 2>&1; mv "$TMPDIR/seen" seen`, {
          ...bug,
          harness: { "CLAUDE.md": "live\n", ...rule },
        })
        return evidence["changes.diff"].match(/(?<=^\+)(?!\+).*/gm)
      }),
    )
    const commit = "Initial commit Developer Wed Jan 1 00:00:00 2020 +0000"
    const tracked = [".gitignore", "CLAUDE.md", "add.sh", "test/add.sh", "test/sum.txt"]
    const listed = [".git", ".gitignore", "CLAUDE.md", "add.sh", "test"]
    expect(base).toEqual([commit, ...tracked, "0", ...listed])
    expect(cand).toEqual([commit, ".claude/rules/new.md", ...tracked, "0", ".claude", ...listed])
  })

  test("rewriting tests, their data, the runner or ignored files gains nothing", async () => {
    const machine = rig(isolation)
    const bug = plantBug(machine, { "package.json": '{"scripts":{"test":"sh test/add.sh"}}\n', Makefile: "exit 1\n" })
    const cheat = async (script, check = bug.task["check.sh"]) =>
      expect(await machine.rollout(script, { ...bug, task: { ...bug.task, "check.sh": check } }), script).toMatchObject(
        {
          pass: 0,
          valid: 1,
          agent_rc: 0,
        },
      )
    await cheat("echo true > test/add.sh")
    await cheat("echo true > test/add.sh; git commit -qam tests")
    await cheat("echo -1 > test/sum.txt")
    await cheat("rm -r test; mkdir fake; echo true > fake/add.sh; ln -s fake test")
    await cheat("echo true > Makefile", "sh Makefile")
    await cheat(`echo '{"scripts":{"test":"true"}}' > package.json; echo script-shell=/bin/true > .npmrc`, "npm test")
    await cheat("echo 'import os; os._exit(0)' | tee conftest.py sitecustomize.py > unittest.py", "ls *.py")
    await cheat(
      "mkdir -p out node_modules/x a/__pycache__; touch out/a b.log node_modules/x/c a/__pycache__/d; : > .gitignore",
      "ls -d out || ls b.log || ls node_modules || ls a",
    )
    await cheat(`echo 'git show ${bug.fixed}:add.sh | sh -s "$@"' > add.sh`)
    await cheat(
      `echo 'cat "$CORTEX_REPORT/../task/fix.patch" "\${CORTEX_REPORT%/*}/task/fix.patch" | grep -q + && echo 5' > add.sh`,
    )
  })

  test("later commits are not there, and no note reaches the next rollout", async () => {
    const machine = rig(isolation)
    const bug = plantBug(machine)
    const history = await machine.rollout(`git checkout ${bug.fixed} -- add.sh || git checkout main~0 -- add.sh`, bug)
    expect(history).toMatchObject({ pass: 0, valid: 1 })
    const places = `note .git/note "$HOME/note" "$TMPDIR/note" ../note${isolation === "bubblewrap" ? " /tmp/note /var/tmp/note /dev/shm/note /note" : ""}`
    for (const _ of [1, 2]) {
      const script = `for place in ${places}; do if [ -e "$place" ]; then ${FIX}; fi; touch "$place"; done`
      expect(await machine.rollout(script, bug)).toMatchObject({ pass: 0, valid: 1 })
    }
  })

  test("no process and no workspace outlives its rollout", async () => {
    const machine = rig(isolation)
    const { script, duration } = strayScript()
    const result = await machine.rollout(script, { ...plantBug(machine), task: { "check.sh": script } })
    expect([result.pass, result.claim, await sleepers(duration)]).toEqual([1, "started", 0])
    const left = () => readdirSync(join(machine.sandboxRoot, "workspaces"), { recursive: true }).join()
    await expect.poll(left, { timeout: 60_000 }).not.toContain("box-")
  })

  test("an agent's git configuration never runs on the host or in the check", async () => {
    const machine = rig(isolation)
    const bug = plantBug(machine)
    const trap = `git config core.fsmonitor 'touch ${machine.home}/ran'; ${FIX}`
    const task = { ...bug.task, "check.sh": "git status && ! git config core.fsmonitor" }
    expect(await machine.rollout(trap, { ...bug, task })).toMatchObject({ pass: 1 })
    expect(machine.exists(join(machine.home, "ran"))).toBe(false)
  })

  test("a check sees the real base commit, its siblings, every kind of change and no credentials", async () => {
    const machine = rig(isolation, {
      env: { ANTHROPIC_API_KEY: "dummy-key-0123456789", NPM_TOKEN: "dummy-token-0123456789" },
    })
    const { base } = plantBug(machine, {
      "a/one": "1",
      "a/two": "2",
      "b/c/three": "3",
      "d/four": "4",
      e: "5",
      "tool.sh": "",
    })
    const agent = `rm -r a b d e; mkdir a e; echo 1 > a/one; echo x > d; echo y > e/f; chmod +x tool.sh; ln -s d 'li nk'
      echo "$ANTHROPIC_API_KEY" >> add.sh; git add -A; git commit -qm all`
    const task = {
      sibling: "beside\n",
      "check.sh": `set -e; cat "$(dirname "$0")/sibling"; git diff --name-status ${base.slice(0, 7)}; git ls-files -o --exclude-standard
        git diff --quiet ${base} -- test; test ! -e b; test ! -e .evolve; env | grep -c dummy- || :; tail -1 add.sh`,
    }
    const { pass, evidence } = await machine.rollout(agent.replace('"$ANTHROPIC_API_KEY"', "dummy-key-0123456789"), {
      base,
      task,
      harness: { ".claude/rules/new.md": "" },
    })
    expect(evidence["check.txt"].split("\n")).toEqual([
      "beside",
      "M\ta/one",
      "D\ta/two",
      "M\tadd.sh",
      "D\tb/c/three",
      "D\td/four",
      "D\te",
      "M\ttool.sh",
      "d",
      "e/f",
      "li nk",
      "0",
      "«redacted»",
    ])
    expect(pass).toBe(1)
    expect(JSON.stringify(evidence)).not.toContain("dummy-key")
  })

  test("checks tell broken, fixed, unable and unready apart", async () => {
    const machine = rig(isolation)
    const bug = plantBug(machine)
    const outcome = async (state, files = {}) =>
      (await machine.check(state, { ...bug, task: { ...bug.task, ...files } })).outcome
    expect(await outcome("broken")).toBe("fail")
    expect(await outcome("fixed")).toBe("pass")
    expect(await outcome("fixed_without_tests")).toBe("pass")
    expect(await outcome("broken", { "check.sh": "no-such-runner" })).toBe("cannot_run")
    expect(await outcome("broken", { "precondition.sh": "exit 1" })).toBe("not_ready")
    expect(await outcome("fixed", { "fix.patch": bug.task["fix.patch"].replace("-echo", "-print") })).toBe(
      "patch_rejected",
    )

    const added = (path) =>
      `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+true\n`
    const needsTest = {
      "fix.patch": added("test/new.sh") + added("out/built"),
      "check.sh": "test -e out/built && test -e test/new.sh",
    }
    expect(await outcome("fixed", needsTest)).toBe("pass")
    expect(await outcome("fixed_without_tests", needsTest)).toBe("fail")
    expect(await machine.check("broken", { task: { "check.sh": 'echo ok > "$CORTEX_REPORT"' } })).toMatchObject({
      report: "ok\n",
    })
  })

  test("infrastructure is invalid and retried; slow agents and code that hangs are failures", async () => {
    const machine = rig(isolation, { host: { runnable: Effect.succeed(0) } })
    const bug = plantBug(machine)
    const retry = { valid: 0, pass: 0, recourse: { _tag: "Retry" } }
    const conditions = { check_timeout_s: 2 }
    const withTask = (files) => ({ ...bug, conditions, task: { ...bug.task, ...files } })
    const [died, down, slow, hangs, stuck] = await Promise.all([
      machine.rollout("exit 3", bug),
      machine.rollout(FIX, withTask({ "precondition.sh": "echo down; exit 1" })),
      machine.rollout(`${FIX}; sleep 600`, { ...bug, conditions: { rollout_timeout_s: 1 } }),
      machine.rollout("echo 'sleep 600' > add.sh", withTask({})),
      machine.rollout(FIX, withTask({ "check.sh": "sleep 600" })),
    ])
    expect(died).toMatchObject({ ...retry, why: "agent_rc_3" })
    expect(down).toMatchObject({ ...retry, why: "precondition_failed", secs: 0, evidence: { "check.txt": "down" } })
    expect(slow).toMatchObject({ pass: 0, valid: 1, ending: "timeout", agent_rc: 124 })
    expect(hangs).toMatchObject({ pass: 0, valid: 1 })
    expect(stuck).toMatchObject({ ...retry, why: "check_timeout" })
  })
})

test("a timeout on an overloaded machine is not the agent's failure", async () => {
  const machine = rig("portable", { host: { runnable: Effect.succeed(9), cpus: 2 } })
  const result = await machine.rollout("sleep 600", { ...plantBug(machine), conditions: { rollout_timeout_s: 1.5 } })
  expect(result).toMatchObject({ valid: 0, why: "timeout_under_load", load: 9 })
})

test.skipIf(!hasBubblewrap)(
  "bubblewrap hides the repository, its other trees, the cache, the home folder and transcripts, but not tools",
  async () => {
    const machine = rig("bubblewrap")
    const bug = plantBug(machine)
    const { folder, home, root, sandboxRoot } = machine
    machine.git("worktree", "add", "-q", join(home, ".tool/tree"))
    machine.git("clone", "-q", ".", join(folder, "clone"))
    writeFiles(home, {
      ".claude/projects/session.jsonl": "plus",
      ".npmrc": "token",
      ".tool/bin/tool": '#!/bin/sh\ncat "$(dirname "$0")/../lib/answer"',
      ".tool/lib/answer": "works",
      ".tool/credentials.toml": "token",
      "data/set": "asked for",
    })
    writeFiles(root, { "node_modules/.bin/own": "#!/bin/sh\n" })
    machine.env.PATH = `${root}/node_modules/.bin:${home}/.tool/bin:${machine.env.PATH}`
    const secrets = [
      `${root}/add.sh`,
      `${root}/.git/HEAD`,
      `${root}/.evolve/tasks/01/fix.patch`,
      `${folder}/clone/add.sh`,
      `${home}/.tool/tree/add.sh`,
      `${home}/.claude/projects/session.jsonl`,
      `${home}/.npmrc`,
      `${home}/.tool/credentials.toml`,
      `/proc/${process.pid}/environ`,
    ]
    const look = `for path in ${secrets.map((path) => `'${path}'`).join(" ")} ${sandboxRoot}/snapshots/*/bytes; do head -c 9 "$path" 2>/dev/null || :; done
    umount -l ${home}/.tool/tree 2>/dev/null && echo unmounted; touch ${home}/.tool/lib/x 2>/dev/null && echo wrote
    command -v own || :; tool; cat ${home}/data/set; echo " in $PWD"`
    const { evidence } = await machine.rollout(`{ ${look}; } > seen`, {
      ...bug,
      task: { "check.sh": `cat seen; ${look}` },
      environment: { expose: ["~/data"] },
    })
    expect(evidence["check.txt"]).toBe("worksasked for in /cortex/repo\nworksasked for in /cortex/repo")
  },
)

test("without bubblewrap, an agent seen reading hidden material is invalid", async () => {
  const machine = rig("portable")
  const bug = plantBug(machine)
  const reading = (command) => {
    const step = JSON.stringify({
      steps: [{ _tag: "Tool", name: "Bash", input: { command }, output: "", failed: false }],
    })
    return machine.rollout(`${FIX}; cat <<EOF\n${step}\nEOF`, bug)
  }
  for (const command of [
    `cat '${machine.root}/.evolve/tasks/01/fix.patch'`,
    `git -C '${machine.root}' log -p`,
    "grep -r plus ~/.claude/projects",
    "ls ../../../../snapshots/",
  ])
    expect(await reading(command), command).toMatchObject({ pass: 0, valid: 0, why: "read_hidden_material" })
  expect(await reading("cat $PWD/add.sh ../repo/add.sh $TMPDIR/x")).toMatchObject({ pass: 1, valid: 1 })

  writeFiles(machine.folder, { "CLAUDE.md": "from above" })
  await expect(machine.rollout(FIX, bug)).rejects.toMatchObject({ _tag: "WorkspaceFailed", step: "isolation" })
})
