import * as Effect from "effect/Effect"
import { count } from "../../domain/wording.js"
import { openProject } from "../../services/project/openProject.js"
import { showTask } from "../../services/tasks/listTasks.js"
import { command } from "../framework/command.js"
import { argument } from "../framework/flags.js"
import { lines, table } from "../framework/text.js"

export default command({
  parameters: { id: argument("id", "The task's number") },
  example: "cortex task show 07",
  run: ({ id }) => Effect.flatMap(openProject(), (project) => showTask(project, id)),
  render: (task) =>
    lines(
      table([
        [`task ${task.id}`, task.title],
        ["health", `${task.health}${task.problem ? `: ${task.problem}` : ""}. ${task.advice}`],
        ["starts at", task.base_sha ?? "unknown"],
        ...(task.mined_from ? [["mined from", task.mined_from]] : []),
        ["fix changes", task.fix_files.join(", ")],
        [
          "graded by",
          task.fail_to_pass
            ? `${task.runner}: ${count(task.fail_to_pass.length, "test")} must come to pass, and ${task.pass_to_pass} keep passing`
            : "the exit status of check.sh",
        ],
        ...(task.exclusive ? [["exclusive", "its checks take turns"]] : []),
        ...(task.holdout ? [["holdout", "never part of a theme"]] : []),
      ]),
      task.prompt && `\n${task.prompt.replace(/^(?=.)/gm, "  ")}`,
      "",
      task.history.length === 0
        ? "No experiment has run it yet."
        : table([
            ["EXPERIMENT", "CANDIDATE", "ARM", "PASSED", "INVALID"],
            ...task.history.map((one) => [
              one.experiment,
              one.candidate,
              one.arm,
              `${one.passes}/${one.runs}`,
              one.invalid,
            ]),
          ]),
    ),
})
