/** Why a commit gives no task. */
export const skipCauses = {
  no_source: "changes no source code",
  no_tests: "changes no tests",
  too_large: "changes too much for one task",
  first_commit: "has no earlier commit to start from",
  empty_merge: "merges nothing of its own",
  in_branch: "is mined as part of its merged branch",
  outside_path: "changes no source under --path",
  revert: "reverts another commit",
  mechanical: "is labelled as a refactoring, chore or release",
  linked_tests: "changes a link or submodule among its tests",
  new_dependency: "adds a dependency",
  unknown_runner: "uses no known test runner",
  install_failed: "has dependencies that cannot be installed",
  cannot_run: "has tests that cannot run here",
  timeout: "has tests that outlast the time limit",
  too_slow: "has tests of its own that take over a quarter of the time limit",
  already_passing: "has no test that fails before it and passes after it",
  flaky: "has flaky tests",
  unproven: "failed preflight",
  needs_names: "has tests that need too many names that no prompt gives",
  no_prompt: "has a message that gives no prompt",
  duplicate: "makes the same change as another task",
} as const
export type SkipCause = keyof typeof skipCauses

export interface Skip {
  readonly cause: SkipCause
  /** Empty when the cause says it all. */
  readonly detail: string
}

export const skip = (cause: SkipCause, detail = ""): Skip => ({ cause, detail })

export const describeSkip = ({ cause, detail }: Skip): string => `${skipCauses[cause]}${detail && ` (${detail})`}`

/** Causes that lie with this machine or the settings, so that another run may get past them. */
export const isCircumstantial = ({ cause }: Skip): boolean =>
  cause === "install_failed" || cause === "cannot_run" || cause === "timeout"
