import { candidateOf, designOf } from "../evolve/Design.js"
import type { Header } from "../evolve/Header.js"
import type { Standing } from "../evolve/policyOf.js"
import { evidenceBeyondChance, passRateDifference } from "../stats/difference.js"
import type { Conclusion, Experiment, Facts, Finding, ReportedLog } from "./Experiment.js"
import { againstBase, gridOf } from "./grid.js"
import { headlineOf } from "./verdicts.js"

/** Each arm after the first, task by task against the first. */
const contrasts = (facts: Facts) => {
  const grid = gridOf(facts)
  return facts.arms.slice(1).map((arm, at) => ({ arm, tasks: grid.map((row) => againstBase(row, at + 1)) }))
}

/** With several changes, it names those that the verdict is about. */
const headlineAmong = (verdict: string, findings: ReadonlyArray<Finding>): string => {
  const names = findings.filter((finding) => finding.verdict === verdict).map(({ name }) => name)
  return findings.length > 1 && names.length > 0 && verdict !== "RERUN"
    ? `${verdict.replaceAll("_", " ")} for ${names.length} of ${findings.length} changes: ${names.join(", ")}.`
    : headlineOf(verdict)
}

const withoutVerdict = (because: string): Conclusion => ({
  verdict: "RERUN",
  headline: headlineOf("RERUN"),
  because: [because],
  findings: [],
  notes: [],
  next: null,
})

/** An experiment whose start record is lost or unusable. Its rollouts can still be read. */
export const unscorable = (facts: Facts): Experiment => ({
  ...facts,
  ...withoutVerdict("Without a sound start record, the rollouts cannot be scored."),
  warnings: ["The log's start record is damaged.", ...facts.warnings],
})

interface Scored {
  readonly verdict: string
  readonly verdict_because: ReadonlyArray<string>
  readonly notes: ReadonlyArray<string>
  readonly items?: ReadonlyArray<Standing>
}

/** An experiment on a repository's tasks, with the score that `cortex score` gives it. */
export const scoredExperiment = (facts: Facts, header: Header, score: Scored, next: string): Experiment => {
  const { verdict, verdict_because: because } = score
  const findings: ReadonlyArray<Finding> =
    score.items?.map(({ summary, ...standing }) => ({ ...standing, effect: summary?.effect ?? null })) ??
    contrasts(facts).map(({ tasks }) => ({ name: facts.title, verdict, because, effect: passRateDifference(tasks) }))
  const candidates = facts.arms.slice(1).map((arm) => ({ item: candidateOf(header, arm), arm }))
  return {
    ...facts,
    kind: header.kind,
    ...(designOf(header)?.policy === "addition" && { effect_on: "the tasks that it is meant to help" }),
    task_titles: header.task_titles,
    tested: [...header.replaced.map((item) => ({ item, arm: "base" })), ...candidates].filter(
      ({ item }) => item !== "",
    ),
    verdict,
    headline: headlineAmong(verdict, findings),
    because,
    findings,
    notes: score.notes,
    next: next === "cortex report" ? null : next,
  }
}

const RECOMMENDATION = /(?:^|, )(?:(.+?): )?(adopt|reject|insufficient_evidence)(?=$|, )/g
const byChance = { better: "BETTER", worse: "WORSE" }
/** Of several arms, the whole takes the verdict that calls for action first. */
const precedence = ["WORSE", "BETTER", "NO_CLEAR_DIFFERENCE", "ADOPT", "INSUFFICIENT_EVIDENCE", "REJECT"]

/** A trajectory or an emulator experiment, whose end record holds its result in words. */
export const summarisedExperiment = (facts: Facts, { end }: ReportedLog): Experiment => {
  if (end?.event !== "done" || end.summary === undefined)
    return { ...facts, ...withoutVerdict("It has not run to its end. The rollouts so far are shown.") }
  const { because, verdict: words } = end.summary
  const recommended = new Map(
    [...words.matchAll(RECOMMENDATION)].map(([, arm = facts.arms[1], word = ""]) => [arm, word.toUpperCase()]),
  )
  const findings = contrasts(facts).map(({ arm, tasks }): Finding => {
    const byCounts = () => {
      const { beyondChance } = evidenceBeyondChance(tasks)
      return beyondChance === null ? "NO_CLEAR_DIFFERENCE" : byChance[beyondChance]
    }
    return {
      name: arm,
      verdict: recommended.get(arm) ?? byCounts(),
      because: because
        .filter((reason) => reason.startsWith(`${arm}: `) || reason.startsWith(`${arm} `))
        .map((reason) => reason.replace(`${arm}: `, () => "")),
      effect: passRateDifference(tasks),
    }
  })
  const allPassed = facts.rollouts.length > 0 && facts.rollouts.every(({ outcome }) => outcome === "pass")
  const nothingCounts = facts.rollouts.every(({ outcome }) => outcome === "invalid")
  const verdict = nothingCounts
    ? "RERUN"
    : (precedence.find((word) => findings.some((finding) => finding.verdict === word)) ??
      (allPassed ? "PASSED" : "FAILED"))
  const headline = recommended.size > 0 || nothingCounts ? headlineAmong(verdict, findings) : `${words}.`
  return { ...facts, verdict, headline, because, findings, notes: [], next: null }
}
