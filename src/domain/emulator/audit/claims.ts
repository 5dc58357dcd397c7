import { type BoundChart, isHoldout } from "../closure/Atlas.js"
import { Claim } from "../contract/Chart.js"

export interface Standing {
  readonly claim: Claim
  /** Why the claim is below the one that the chart declares. */
  readonly lowered: string | null
  /** Weakly attributed charts select only where fresh runs tell the arms apart. */
  readonly needsSeparation: boolean
}

const rank = (claim: Claim) => Claim.literals.indexOf(claim)

export const reaches = ({ claim }: Standing, wanted: Claim): boolean => rank(claim) >= rank(wanted)

const onlyDiagnostic = ({ chart, source }: BoundChart): string | undefined => {
  const { authority } = chart.evaluator
  if (chart.kind === "observational") return "it is observational"
  if (authority.attribution === "ambiguous" || authority.class === "ambiguous") return "its authority is ambiguous"
  if (chart.environment.world_fidelity === "absent") return "its world is absent"
  if (source !== undefined && !chart.claim.confirmed) return "no person has confirmed it"
  const { kind, expected_fingerprint } = chart.environment.reset
  return kind === "git_worktree" && expected_fingerprint === undefined ? "its world is not implemented yet" : undefined
}

const ceilingOf = (bound: BoundChart): readonly [Claim, string] => {
  const reason = onlyDiagnostic(bound)
  if (reason !== undefined) return ["diagnostic", reason]
  const exact = bound.chart.kind === "executable_episode" && bound.chart.environment.world_fidelity === "exact"
  return exact && isHoldout(bound) && bound.world?.machine?.noise === undefined
    ? ["promotion", ""]
    : ["harness_selection", "promotion needs an exact, noiseless episode in holdout"]
}

/** The strongest claim that a chart's evidence supports, and never more than it declares. */
export const standingOf = (bound: BoundChart): Standing => {
  const { claim, evaluator, environment } = bound.chart
  const declared =
    rank(claim.maximum_supported_claim ?? claim.class) < rank(claim.class)
      ? claim.maximum_supported_claim!
      : claim.class
  const [ceiling, reason] = ceilingOf(bound)
  const { attribution, class: authority } = evaluator.authority
  const lowered = rank(ceiling) < rank(declared)
  return {
    claim: lowered ? ceiling : declared,
    lowered: lowered ? reason : null,
    needsSeparation:
      attribution === "bounded" ||
      (bound.source !== undefined &&
        environment.world_fidelity === "transcript_only" &&
        authority !== "explicit_user_correction"),
  }
}
