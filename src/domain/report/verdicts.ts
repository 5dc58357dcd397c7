export type Tone = "good" | "bad" | "open"

const verdicts: Readonly<Record<string, readonly [Tone, string]>> = {
  KEEP: ["good", "It helps: keep it."],
  KILL: ["bad", "It did not earn its place."],
  INCONCLUSIVE: ["open", "There is not enough evidence yet."],
  RERUN: ["open", "There is no verdict: the change was not fairly measured."],
  CONFIRM: ["open", "It passed the screen, and needs a confirm."],
  RECHECK: ["open", "It gained, but some tasks need another look."],
  ACCEPT: ["good", "The removal holds up."],
  REJECT: ["bad", "Do not make this change."],
  UNMEASURED: ["open", "The tasks never put it to the test."],
  BETTER: ["good", "The change makes the agent better."],
  WORSE: ["bad", "The change makes the agent worse."],
  CHEAPER: ["good", "The agent does as well, for less."],
  NO_CLEAR_DIFFERENCE: ["open", "No clear difference showed."],
  CALIBRATED: ["good", "Identical arms agree."],
  UNSTABLE: ["bad", "Identical arms disagree."],
  ADOPT: ["good", "The candidate can be adopted."],
  INSUFFICIENT_EVIDENCE: ["open", "The evidence cannot choose between the harnesses."],
  PASSED: ["good", "Every rollout passed."],
  FAILED: ["bad", "Not every rollout passed."],
}

/** Every verdict that a report can give. */
export const reportVerdicts = Object.keys(verdicts)

export const toneOf = (verdict: string): Tone => verdicts[verdict]?.[0] ?? "open"

export const headlineOf = (verdict: string): string => verdicts[verdict]?.[1] ?? verdict
