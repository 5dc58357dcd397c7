import type { Task } from "../../tasks/Task.js"
import { allActionClasses } from "../contract/Decision.js"
import type { WorldFile } from "../contract/World.js"
import { TASK_CHECK } from "../runtime/oracles.js"
import { type Draft, inputRef, toYaml, worldRef } from "./Draft.js"

/** A repository task as an executable episode. `implement` then pins its world. */
export const taskDraft = (task: Task, repository: string, commit: string): Draft => {
  const id = `task-${task.id}`
  const folder = `worlds/${id}/task`
  const world: typeof WorldFile.Encoded = {
    world: {
      world_id: id,
      fidelity: "exact",
      repository: { url: repository, commit, expected_clean: true },
      reset: { kind: "git_worktree" },
      evaluator: { task_ref: folder },
      closure: { assets: task.files.map(({ path }) => ({ ref: `${folder}/${path}`, role: "evaluator" })) },
    },
  }
  return {
    chart: {
      chart_version: "EC-chart-v1",
      chart_id: id,
      kind: "executable_episode",
      tags: ["task"],
      source: { source_kind: "repository" },
      split: { group_id: id, partition: task.holdout ? "holdout" : "development" },
      cut: { kind: "session_start", target_prior_influence: "none" },
      actor: { mode: "full_episode", input_ref: inputRef(id) },
      environment: {
        world_fidelity: "exact",
        transition_model: "total",
        reset: { kind: "git_worktree", recipe_ref: worldRef(id) },
        // An agent needs the network to reach its model, and its shell shares that network.
        effects: { network: "allow_recorded", filesystem: "isolated_write", external_side_effects: "explicit" },
        support: { executable: allActionClasses },
      },
      limits: { max_steps: 1000 },
      evaluator: {
        authority: { refs: [`${folder}/check.sh`], attribution: "direct", class: "deterministic_test" },
        protected_dimensions: [TASK_CHECK],
      },
      claim: { class: task.holdout ? "promotion" : "harness_selection" },
    },
    files: [
      [inputRef(id), `${task.prompt}\n`],
      [worldRef(id), toYaml(world)],
      ...task.files.map(({ path, content }) => [`${folder}/${path}`, content] as const),
    ],
  }
}
