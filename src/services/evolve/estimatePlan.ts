import * as Effect from "effect/Effect"
import type { Plan } from "../../domain/evolve/Plan.js"
import { rounded } from "../../domain/evolve/Results.js"
import type { Project } from "../../domain/Project.js"
import { count } from "../../domain/wording.js"
import { pastCosts } from "./pastCosts.js"

/** What a plan should cost and what it could, at this repository's past prices. */
export const estimatePlan = Effect.fn("estimatePlan")(function* (
  project: Project,
  { atMost, caps, continues, expected, header }: Plan,
) {
  const each = yield* pastCosts(project)
  const cost = (rollouts: number) => ({
    rollouts,
    seconds: Math.round(Math.ceil(rollouts / header.workers) * each.seconds),
    tokens: each.tokens === null ? null : Math.round(rollouts * each.tokens),
    cost_usd: each.cost_usd === null ? null : rounded(Math.min(rollouts * each.cost_usd, caps.usd ?? Infinity), 2),
  })
  return {
    dry_run: true as const,
    kind: header.kind,
    title: header.title,
    tasks: header.planned ?? [],
    workers: header.workers,
    continues: continues ?? null,
    expected: cost(expected),
    at_most: cost(atMost),
    basis:
      each.rollouts === 0
        ? "no rollouts yet, so 120 s and 150,000 tokens each are assumed"
        : `${count(each.rollouts, "past rollout")} of this repository`,
  }
})
export type Estimate = Effect.Effect.Success<ReturnType<typeof estimatePlan>>
