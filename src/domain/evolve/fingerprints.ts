import type { AgentIdentity } from "../agent/AgentReport.js"
import type { Layout } from "../agent/layout.js"
import type { Harness } from "../experiment/Harness.js"
import type { Conditions } from "../experiment/Job.js"
import { type Bundle, hashBundle, isWithin, textFile } from "../files/Bundle.js"
import { fingerprintOf } from "../files/digest.js"
import type { Item } from "../routing/Item.js"
import type { Task } from "../tasks/Task.js"

/** `harness_base` and `harness_cand`, as the original computes them, so that its confirms pair with our rechecks. */
export const sweepHash = ({ files, owns }: Harness, layout: Layout): string => {
  const folders = Object.entries({ skills: layout.skills, rules: layout.rules })
  const renamed = (path: string) => {
    const [name, folder = ""] = folders.find(([, folder]) => folder !== undefined && isWithin(path, folder)) ?? []
    return name === undefined ? `files/${path}` : name + path.slice(folder.length)
  }
  const absent = owns.filter(
    (path) =>
      renamed(path).startsWith("files/") &&
      !layout.alsoReads.includes(path) &&
      !files.some((file) => isWithin(file.path, path)),
  )
  return hashBundle([
    ...files.map((file) => ({ ...file, path: renamed(file.path) })),
    textFile("absent", absent.map((path) => `${path}\n`).join("")),
  ])
}

/** An item's content, the same as a candidate and once live. */
export const itemHash = (item: Pick<Item, "location">, files: Bundle): string =>
  hashBundle(
    files
      .filter(({ path }) => isWithin(path, item.location))
      .map((file) => ({ ...file, path: file.path.slice(item.location.length) })),
  )

/** All that shapes an arm's rollouts, beside the task. */
export const armFingerprint = (
  harness: Harness,
  conditions: Conditions,
  agent: AgentIdentity,
  isolation: string,
): string => {
  const { cache_dirs, permission_mode, rollout_env, setup } = conditions.environment
  return fingerprintOf([
    hashBundle(harness.files),
    harness.owns,
    harness.model,
    [agent.name, agent.version, agent.setup, conditions.agent],
    [
      isolation,
      cache_dirs,
      permission_mode,
      rollout_env,
      setup,
      conditions.rollout_timeout_s,
      conditions.check_timeout_s,
    ],
  ])
}

const annotations = new Set(["task.yaml", "notes.md"])

/** All that shapes a task's rollouts. A new title or note leaves its evidence standing. */
export const taskFingerprint = (task: Task): string =>
  fingerprintOf([task.baseSha, hashBundle(task.files.filter(({ path }) => !annotations.has(path)))])
