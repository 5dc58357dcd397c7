import type { Layout } from "../agent/layout.js"
import type { Bundle } from "../files/Bundle.js"
import type { Task } from "../tasks/Task.js"
import * as Either from "effect/Either"
import { candidateSource } from "./candidate.js"
import { about, aboutFile, type Finding, type Remark } from "./Finding.js"
import type { Item } from "./Item.js"
import { itemFindings, portableName } from "./itemFindings.js"
import { reachOf } from "./reach.js"

export interface Proposal {
  readonly name: string
  /** The candidate's folder. */
  readonly bundle: Bundle
  readonly layout: Layout
  readonly live: ReadonlyArray<Item>
  /** The live items that it takes the place of. */
  readonly replace?: ReadonlyArray<string> | undefined
  /** The tasks that it would be measured on. Reachability is not checked without any. */
  readonly tasks?: ReadonlyArray<Task> | undefined
}

/** What only warns in a live item stops a candidate. */
export const strictly = (finding: Finding): Finding =>
  finding.severity === "warning" ? { ...finding, severity: "error" } : finding

const reachRemarks = (item: Item, tasks: ReadonlyArray<Task>): ReadonlyArray<Remark> => {
  const reaches = new Set(tasks.map((task) => reachOf(item, task)))
  reaches.delete("none")
  if (tasks.length === 0 || !item.invocable) return []
  if (reaches.size === 0)
    return [
      {
        severity: "error",
        code: "unreachable",
        message: `it could never load: no fix or prompt among tasks ${tasks.map(({ id }) => id).join(" ")} touches ${item.paths.join(", ")}`,
        fix: "Widen its paths to the files in the tasks' fix.patch, or choose tasks in its area.",
      },
    ]
  return reaches.size === 1 && reaches.has("created")
    ? [
        {
          code: "arrives-late",
          message: "the tasks only create files in its paths, so it arrives after the first one is written",
          fix: "Add a path that the agent reads first, such as a neighbouring file or a registry.",
        },
      ]
    : []
}

/** The strict rules. Any finding of severity "error" refuses the candidate: see `refusalFor`. */
export const candidateFindings = ({
  bundle,
  layout,
  live,
  name,
  replace = [],
  tasks = [],
}: Proposal): ReadonlyArray<Finding> => {
  const parsed = candidateSource(name, bundle, layout)
  if (Either.isLeft(parsed)) {
    const { message, remedy } = parsed.left
    return [aboutFile(`.evolve/candidate/${name}`, { severity: "error", code: "malformed", message, fix: remedy })]
  }
  const { item, document } = parsed.right
  const namesake = live.find((other) => other.name === name)
  const faults: ReadonlyArray<Remark | false> = [
    namesake === undefined &&
      !portableName.test(name) && {
        code: "bad-name",
        message: "a new name takes up to 64 lowercase letters, digits and single hyphens",
        fix: "Rename the candidate's folder.",
      },
    namesake !== undefined &&
      !replace.includes(name) && {
        code: "name-taken",
        message: `a live ${namesake.kind} already has this name`,
        fix: `Rename the candidate, or measure it as a swap with --replace ${name}.`,
      },
    !item.invocable && {
      code: "not-invocable",
      line: document.lines.get("disable-model-invocation") ?? 1,
      message: "with disable-model-invocation it could never load in a rollout",
      fix: "Remove disable-model-invocation.",
    },
    document.body.trim() === "" && { code: "empty", message: "it has no body", fix: "Write what the agent should do." },
    item.kind === "rule" &&
      bundle.some(({ path }) => path !== "RULE.md" && !path.startsWith(".")) && {
        code: "extra-files",
        message: "a rule is one file, so the others in its folder would never be measured",
        fix: "Move them into RULE.md, or make the candidate a skill.",
      },
  ]
  return [
    ...itemFindings(parsed.right).map(strictly),
    ...faults.filter((fault) => fault !== false).map((fault) => strictly(about(item, fault))),
    ...reachRemarks(item, tasks).map((remark) => about(item, { line: document.lines.get("paths") ?? 1, ...remark })),
  ]
}
