import * as Either from "effect/Either"
import { isWithin } from "../../files/Bundle.js"
import type { BoundChart } from "../closure/Atlas.js"
import { isInsideRef } from "../closure/bindings.js"
import { sameFingerprint, fingerprintValue } from "../fingerprint.js"
import { childChart, MUTABLE } from "../runtime/mutations.js"
import { declaredClasses } from "../runtime/support.js"
import { type Finding, findingIn, found } from "../Stop.js"
import { ruleFindings } from "./ruleFindings.js"

const sessionFindings = ({ chart, source, ref }: BoundChart): ReadonlyArray<Finding> => {
  const at = findingIn(ref)
  if (chart.source.source_kind !== "session" && source === undefined) return []
  if (source === undefined)
    return [at("source_not_found", "source.source_bundle_ref", "a session chart must bind its source map")]
  const { source_event_refs, historical_action_refs, correction_refs, outcome_refs, contamination } = chart.source
  const lines = new Set(source.events.map(({ line }) => line))
  const hidden = [...historical_action_refs, ...correction_refs, ...outcome_refs]
  const absent = [...source_event_refs, ...hidden].find((line) => !lines.has(line))
  const located = found([
    source.unread > 0 &&
      findingIn(source.ref)("source_not_found", "line", "some rows are not {line, role, text} events"),
    absent !== undefined && at("source_not_found", "source", `${source.ref} has no event at line ${absent}`),
  ])
  if (chart.kind === "observational") return located

  const { kind, actor_visible_through: through, evaluator_only_after = through, target_prior_influence } = chart.cut
  const tainted = [...contamination, ...source.contamination][0]
  const early = hidden.find((line) => line <= (through ?? 0))
  const agentActed = source.events.some(({ line, role }) => role !== "user" && line <= (through ?? 0))
  return found([
    ...located,
    tainted !== undefined && at("source_contaminated", "source.contamination", tainted),
    through === undefined && at("invalid_cut", "cut.actor_visible_through", "a session chart needs a cut"),
    (evaluator_only_after ?? 0) < (through ?? 0) &&
      at("invalid_cut", "cut.evaluator_only_after", "is before cut.actor_visible_through"),
    early !== undefined &&
      at("invalid_cut", "cut.actor_visible_through", `shows line ${early}, which is the disputed action or later`),
    kind === "session_start" &&
      agentActed &&
      at("invalid_cut", "cut.kind", "the assistant had already acted by this cut"),
    chart.kind === "executable_episode" &&
      kind !== "session_start" &&
      target_prior_influence !== "none" &&
      at(
        "invalid_cut",
        "cut.target_prior_influence",
        "an episode that starts late needs proof that the harness played no part before",
      ),
    chart.evaluator.authority.attribution === "direct" &&
      historical_action_refs.length > 1 &&
      at(
        "attribution_ambiguous",
        "evaluator.authority.attribution",
        `is direct, yet ${historical_action_refs.length} actions are disputed`,
      ),
  ])
}

const worldFindings = ({ chart, world, ref }: BoundChart): ReadonlyArray<Finding> => {
  const at = findingIn(ref)
  const { reset, support, world_fidelity, transition_model, effects } = chart.environment
  const steps = support.executable.length > 0
  if (world === undefined) {
    return found([
      (steps || chart.kind === "executable_episode") &&
        at("world_not_reconstructable", "environment.reset.recipe_ref", "executable actions need a world"),
    ])
  }
  const inWorld = findingIn(reset.recipe_ref ?? ref)
  const { machine, repository, evaluator } = world
  const taskRef = evaluator.task_ref
  const differs = (["network", "external_side_effects"] as const).find(
    (key) => ![effects[key], ""].includes(world.effects[key]),
  )
  return found([
    chart.kind === "executable_episode" &&
      !steps &&
      at("invalid_environment", "environment.support.executable", "an episode needs an executable action"),
    steps &&
      transition_model === "none" &&
      at("contract_ambiguity", "environment.transition_model", "is none, yet some actions are executable"),
    (reset.kind === "git_worktree") !== (repository !== undefined) &&
      at("contract_ambiguity", "environment.reset.kind", "must be git_worktree for a repository, and only then"),
    world_fidelity === "exact" &&
      world.fidelity !== "exact" &&
      at("contract_ambiguity", "environment.world_fidelity", "is exact, yet the world is approximate"),
    differs && inWorld("contract_ambiguity", `effects.${differs}`, `differs from ${ref}`),
    machine &&
      !sameFingerprint(reset.expected_fingerprint ?? "", fingerprintValue(machine.initial_state)) &&
      at("reset_not_repeatable", "environment.reset.expected_fingerprint", "is not that of the world's initial state"),
    repository &&
      world.fidelity === "exact" &&
      !repository.expected_clean &&
      inWorld("world_not_reconstructable", "repository.expected_clean", "uncommitted inputs rule out an exact world"),
    taskRef !== undefined &&
      !world.closure.assets.some(({ ref }) => ref === `${taskRef}/check.sh`) &&
      inWorld("missing_fixture", "evaluator.task_ref", `${taskRef}/check.sh is not among closure.assets`),
    ...world.reset.fixtures.map(
      ({ path }, index) =>
        (!isInsideRef(path) || isWithin(path, ".git")) &&
        inWorld("invalid_environment", `reset.fixtures.${index}.path`, "must be a plain path inside the repository"),
    ),
    Object.keys(world.tools.fixtures).length > 0 &&
      inWorld(
        "missing_fixture",
        "tools.fixtures",
        "recorded tool answers are not replayed; write them as rules of a machine",
      ),
  ])
}

const supportFindings = ({ chart, ref }: BoundChart): ReadonlyArray<Finding> => {
  const at = findingIn(ref)
  const { support } = chart.environment
  const bare = declaredClasses.flatMap((name) => [
    ...new Set(support[name].filter((entry) => typeof entry === "string")),
  ])
  const overlap = bare.find((name, index) => bare.indexOf(name) !== index)
  return found([
    overlap && at("invalid_environment", "environment.support", `${overlap} is in two classes`),
    chart.actor.input_ref === undefined && at("invalid_environment", "actor.input_ref", "the actor needs an input"),
    chart.kind === "normative_decision" &&
      support.judgeable.length + support.denied.length === 0 &&
      at("oracle_gap", "environment.support", "a decision needs a judgeable or denied action"),
  ])
}

const mutationFindings = (bound: BoundChart): ReadonlyArray<Finding> =>
  bound.chart.mutations.flatMap(({ id, path, values }, dimension, all) => {
    const at = (key: string, detail: string) => [
      findingIn(bound.ref)("invalid_environment", `mutations.${dimension}.${key}`, detail),
    ]
    if (all.findIndex((other) => other.id === id) !== dimension) return at("id", `${id} is used twice`)
    if (!MUTABLE.test(path))
      return at("path", "must be under /variables, /initial_state, /noise, /adversarial or /seed")
    if (path.startsWith("/variables/")) {
      const [, , name = ""] = path.split("/")
      return name in bound.chart.actor.variables ? [] : at("path", `actor.variables has no ${name}`)
    }
    if (bound.world?.machine === undefined) return at("path", "only a designed world has state to change")
    const alone = (index: number) => all.map((_, other) => (other === dimension ? index : null))
    return values.flatMap((_, index) => {
      const child = childChart(bound, alone(index))
      return Either.isLeft(child) ? at(`values.${index}`, child.left.detail) : []
    })
  })

/** What is wrong with one chart, taken alone. */
export const chartFindings = (bound: BoundChart): ReadonlyArray<Finding> =>
  bound.chart.kind === "observational"
    ? sessionFindings(bound)
    : [sessionFindings, worldFindings, supportFindings, ruleFindings, mutationFindings].flatMap((check) => check(bound))
