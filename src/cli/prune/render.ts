import * as Effect from "effect/Effect"
import { costOf, tokenCount } from "../../domain/cycle/journal.js"
import type { Project } from "../../domain/Project.js"
import { type Estimate, groupItems, sweepsAreCheaper } from "../../domain/prune/Plan.js"
import { count, dollars, duration } from "../../domain/wording.js"
import { type PassStatus, passStatus } from "../../services/prune/pass.js"
import { openProject } from "../../services/project/openProject.js"
import { someOf } from "../cycle/wording.js"
import { lines, table } from "../framework/text.js"

export const describeEstimate = ({ cost_usd, rollouts, seconds, tokens, workers }: Estimate): string =>
  `${count(rollouts, "rollout")}, ${duration(seconds)} (${workers} at a time), ${tokenCount(tokens)}, ${dollars(cost_usd)}`

const WHY_DEARER = `
The sweeps (\`cortex prune next\`) are cheaper here, but prove less: each accepts a removal when its few runs show no
loss, which can miss an item that helps only sometimes. \`cortex prune run\` goes on until a loss is ruled out.`

export const renderPass = (pass: PassStatus): string => {
  if (pass.status === "none") return `There is no prune plan. ${pass.next}`
  const { actual, estimate, group, items } = pass
  const doubted = items.some(({ jev_rank }) => typeof jev_rank === "number")
  const [heading, ...rows] = table([
    ["#", "ITEM", "TIER", "STATE", ...(doubted ? ["DOUBT"] : []), "ROLLOUTS", "TASKS"],
    ...items.map((item, index) => [
      index + 1,
      item.name,
      item.tier,
      item.state === "decided" ? `${item.verdict}, ${item.action ?? "decided"}` : item.state,
      ...(doubted ? [item.jev_rank?.toFixed(1) ?? "-"] : []),
      item.rollouts,
      someOf(item.tasks) || "-",
    ]),
  ]).split("\n")
  return lines(
    `prune plan  ${pass.mode}${pass.max_items === null ? "" : `, at most ${count(pass.max_items, "item")}`}${pass.mode_reason ? ` (${pass.mode_reason})` : ""}`,
    heading,
    ...items.map(({ note, why }, index) => lines(rows[index], (note || why || null) && `     ${note || why}`)),
    "",
    (group?.expected ?? estimate).rollouts === 0
      ? "There is nothing that the tasks can measure."
      : table([
          ...(group
            ? [
                ["prune run, expected", describeEstimate(group.expected)],
                ["prune run, at most", describeEstimate(group.cap)],
              ]
            : []),
          [
            `or one sweep each${items.some(({ state }) => state === "blocked") ? ", unless blocked" : ""}`,
            describeEstimate(estimate),
          ],
          ["basis", estimate.basis],
          ...(actual ? [["spent", costOf(actual)]] : []),
        ]),
    pass.status === "proposed" &&
      group?.overrides !== undefined &&
      `\nApproval lets prune run exceed measurement.max_runs_per_cycle (${group.overrides}). For a lower cap, plan again with --max-runs.`,
    pass.status === "proposed" && sweepsAreCheaper(pass) && WHY_DEARER,
    "",
    `status: ${pass.status}${pass.status === "approved" ? `, ${count(groupItems(pass).length, "item")} left` : ""}${pass.status === "proposed" ? "; nothing runs until you approve" : ""}`,
    pass.running ? `A measurement is running, ${pass.running}.` : pass.status !== "done" && pass.next,
  )
}

/** A step of the pass, which ends by showing where the pass stands. */
export const passStep = <V, E, R>(step: (project: Project, values: V) => Effect.Effect<unknown, E, R>) => ({
  run: (values: V) =>
    Effect.flatMap(openProject(), (project) => Effect.zipRight(step(project, values), passStatus(project))),
  render: renderPass,
  usageExitCode: 2,
})
