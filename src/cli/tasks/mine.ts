import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { skipCauses } from "../../domain/mining/Skip.js"
import { clip, count, dollars } from "../../domain/wording.js"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { DEFAULT_COUNT, mine, type MineReport } from "../../services/mining/mine.js"
import { listCandidates } from "../../services/mining/scanHistory.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { parallel, text, toggle, whole } from "../framework/flags.js"
import { lines, table } from "../framework/text.js"

const renderMined = ({ mined, skipped, shortfall, total, wanted, cost_usd }: MineReport, why: boolean) => {
  const causes = Object.values(Arr.groupBy(skipped, ({ cause }) => cause)).toSorted((a, b) => b.length - a.length)
  const reasons = why
    ? skipped.map(({ commit, subject, reason }) => [` ${commit.slice(0, 7)}`, clip(subject, 50), reason])
    : causes.map((group) => [String(group.length).padStart(6), skipCauses[group[0].cause]])
  return lines(
    mined.length > 0 &&
      `${table([
        ["TASK", "COMMIT", "RUNNER", "TO FIX", "TO KEEP", "TITLE"],
        ...mined.map((one) => [
          one.id,
          one.commit.slice(0, 7),
          one.runner,
          one.fail_to_pass,
          one.pass_to_pass,
          one.title,
        ]),
      ])}\n`,
    skipped.length > 0 &&
      `Skipped ${count(skipped.length, "commit")}${why ? "" : " (--why lists each)"}:\n${table(reasons)}\n`,
    mined.some(({ installs }) => !installs) &&
      "The install failed, so tasks marked `setup: none` run on the tools on PATH.",
    mined.some(({ graded_by }) => graded_by !== "report") &&
      "The command gave no report (JUnit XML or TAP), so its exit status alone grades these tasks.",
    cost_usd !== undefined && `Descriptions: ${dollars(cost_usd)}.`,
    `Mined ${count(mined.length, "new task")}; the suite holds ${total} of the ${wanted} asked for.`,
    shortfall && `No more were found: ${shortfall.problem}. ${shortfall.remedy}`,
    "Next: `cortex task show <id>` to read one, or `cortex evaluate <candidate>`.",
  )
}

const renderCandidates = (
  { candidates, scanned }: Effect.Effect.Success<ReturnType<typeof listCandidates>>,
  wanted: number,
) => {
  // Some will not prove a task, so mining usually reaches further than it is asked to.
  const shown = candidates.slice(0, 2 * wanted)
  return lines(
    ...shown.map(({ commit, subject }) => `${commit.slice(0, 7)}  ${subject}`),
    `${candidates.length} of ${count(scanned, "commit")} could be tried.`,
    shown.length < candidates.length && `These are the first ${shown.length}; --json lists all.`,
    candidates.length === 0 && "A commit must change both source and tests, within --since and --path.",
  )
}

export default command({
  parameters: {
    count: whole("count", "How many mined tasks the suite should hold; 10 by default"),
    since: text("since", 'Only commits after this commit, tag, date or age ("6 months ago")'),
    head: text("head", "Look back from this commit instead of HEAD"),
    path: text("path", "Only commits that change source in this folder or file"),
    command: text("command", "The test command, instead of the detected runner"),
    neighbours: whole("neighbours", "How many other test files a check runs; 50 by default"),
    describe: toggle("describe", "Let the agent write each prompt, at one short call a task"),
    dryRun: toggle("dry-run", "List the commits that could be tried, and run nothing"),
    why: toggle("why", "List every skipped commit with its reason"),
    parallel,
  },
  example: "cortex mine --count 10",
  run: (options) =>
    Effect.gen(function* () {
      const project = yield* openProject()
      if (options.dryRun) return yield* listCandidates(project.root, options)
      return yield* Effect.provide(mine(project, options), RolloutsLive)
    }),
  render: (result, { why, count: wanted = DEFAULT_COUNT }) =>
    "mined" in result ? renderMined(result, why) : renderCandidates(result, wanted),
})
