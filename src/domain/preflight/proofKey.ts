import type { Harness } from "../experiment/Harness.js"
import type { Conditions } from "../experiment/Job.js"
import { findText, hashBundle } from "../files/Bundle.js"
import { fingerprintOf } from "../files/digest.js"
import type { Task } from "../tasks/Task.js"
import { setupOf } from "../tasks/taskYaml.js"

const prose = new Set(["task.yaml", "prompt.txt", "notes.md", "QUARANTINED.txt"])

/** Names all that a proof rests on. The harness counts only for a check that mentions it. */
export const proofKey = (task: Task, { environment, check_timeout_s }: Conditions, harness: Harness): string => {
  const check = findText(task.files, "check.sh") ?? ""
  return fingerprintOf([
    task.baseSha,
    hashBundle(task.files.filter((file) => !prose.has(file.path))),
    setupOf(task, environment.setup),
    environment.isolation,
    environment.cache_dirs,
    environment.rollout_env,
    check_timeout_s,
    harness.owns.some((path) => check.includes(path)) && hashBundle(harness.files),
  ])
}
