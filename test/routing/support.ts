export const rule = (paths, body = "- Never guess.") => `---\npaths: ${JSON.stringify(paths)}\n---\n${body}\n`

export const skill = (name, header = "", body = "Do it.") =>
  `---\nname: ${name}\ndescription: Use when doing ${name}\n${header}---\n${body}\n`

/** The files of a task whose fix turns `file` from "broken" to "fixed". */
export const task = (id, base, file, prompt = `Mend part ${id}.`) => ({
  [`.evolve/tasks/${id}/task.yaml`]: `id: ${id}\ntitle: Task ${id}\nbase_sha: ${base}\n`,
  [`.evolve/tasks/${id}/prompt.txt`]: prompt,
  [`.evolve/tasks/${id}/check.sh`]: `#!/bin/sh\ngrep -q fixed ${file}\n`,
  [`.evolve/tasks/${id}/fix.patch`]: `diff --git a/${file} b/${file}\n--- a/${file}\n+++ b/${file}\n@@ -1 +1 @@\n-broken\n+fixed\n`,
})
