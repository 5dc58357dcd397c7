import * as Either from "effect/Either"
import type { BoundChart } from "../closure/Atlas.js"
import { type Condition, pathsOf } from "../contract/Condition.js"
import { Decision } from "../contract/Decision.js"
import { classesOf } from "../contract/Oracle.js"
import { compileSchema, isSchema } from "../runtime/jsonSchema.js"
import { type Check, checksOf, testsOf } from "../runtime/oracles.js"
import { TraceEvent } from "../runtime/Run.js"
import { declaredClasses, entryId } from "../runtime/support.js"
import { type Finding, findingIn, found } from "../Stop.js"

const decisionKeys = Object.keys(Decision.fields)

const subjects = {
  facts: ["decision", "before", "after", "changed_files", "trace", "cost", "terminal"],
  event: Object.keys(TraceEvent.fields),
  step: ["state", "action"],
  support: [...decisionKeys, "state", "action"],
}

/** A missing path is false, so a misspelt one would let `never` pass unseen. */
const strayPath = (
  file: string,
  field: string,
  subject: keyof typeof subjects,
  conditions: ReadonlyArray<Condition | undefined>,
) => {
  const stray = conditions
    .flatMap((condition) => (condition ? pathsOf(condition) : []))
    .find((path) => {
      const [, first, second] = path.split("/")
      if (first === undefined) return false
      const inDecision = (first === "action" || first === "decision") && second !== undefined
      return !subjects[subject].includes(first) || (inDecision && !decisionKeys.includes(second))
    })
  return (
    stray !== undefined &&
    findingIn(file)(
      "oracle_gap",
      field,
      `${stray} names nothing; paths here start with /${subjects[subject].join(", /")}`,
    )
  )
}

const badSchema = (file: string, field: string, schema: unknown) => {
  const compiled = isSchema(schema) ? compileSchema(schema) : undefined
  return compiled && Either.isLeft(compiled) && findingIn(file)("invalid_environment", field, compiled.left)
}

const checkFindings = ({ chart, world }: BoundChart, { oracle, file, field }: Check) => {
  const at = findingIn(file)
  const { when, expect, match, never, eventually, precedes } = oracle
  const tests = testsOf(oracle)
  const readsFiles = oracle.argv !== undefined || oracle.paths !== undefined
  return [
    typeof tests === "string" && at("oracle_gap", field, `${oracle.id} needs ${tests}`),
    typeof when === "string" &&
      !Object.hasOwn(chart.evaluator.labels, when) &&
      at("oracle_gap", `${field}.when`, `evaluator.labels does not define ${when}`),
    readsFiles && world?.repository === undefined && at("oracle_gap", field, `${oracle.id} needs a git world`),
    strayPath(file, field, "facts", [expect, typeof when === "string" ? chart.evaluator.labels[when] : when]),
    strayPath(file, field, "event", [match, never, eventually, precedes?.first, precedes?.then]),
    badSchema(file, `${field}.schema`, oracle.schema),
  ]
}

const conflictFindings = (checks: ReadonlyArray<Check>) => {
  const always = checks.filter(({ oracle }) => oracle.when === undefined && oracle.match === undefined)
  const forbidden = always.flatMap(({ oracle }) =>
    oracle.type === "decision_class_forbidden" ? classesOf(oracle) : [],
  )
  const ids = checks.map(({ oracle }) => oracle.id)
  return checks.flatMap(({ oracle, file, field }, index) => {
    const required = oracle.when === undefined && oracle.type?.includes("required") ? classesOf(oracle) : []
    return [
      ids.indexOf(oracle.id) !== index &&
        findingIn(file)("contract_ambiguity", `${field}.id`, `${oracle.id} names two checks`),
      required.length > 0 &&
        required.every((name) => forbidden.includes(name)) &&
        findingIn(file)("contract_ambiguity", field, `${required.join(", ")} is both required and forbidden`),
    ]
  })
}

const isBacked = (refs: ReadonlyArray<string>) => refs.some((ref) => ref.trim() !== "" && !/^\s*assum/i.test(ref))

/** A rule without references of its own rests on those of the chart's evaluator. */
const authorityFindings = ({ chart, world, ref }: BoundChart, checks: ReadonlyArray<Check>) => {
  const { environment, evaluator, mutations } = chart
  const worldRef = environment.reset.recipe_ref ?? ref
  if (!isBacked(evaluator.authority.refs))
    return [
      findingIn(ref)("oracle_gap", "evaluator.authority.refs", "nothing but assumptions backs this chart's rules"),
    ]
  const gap = (file: string, field: string, refs: ReadonlyArray<string> = []) =>
    refs.length > 0 &&
    !isBacked(refs) &&
    findingIn(file)("oracle_gap", `${field}.authority_refs`, "an assumption cannot back a rule")
  return [
    ...checks.map(({ oracle, file, field }) => gap(file, field, oracle.authority_refs)),
    ...declaredClasses.flatMap((name) =>
      environment.support[name].map(
        (entry, index) =>
          typeof entry !== "string" && gap(ref, `environment.support.${name}.${index}`, entry.authority_refs),
      ),
    ),
    gap(ref, "environment.effects", environment.effects.authority_refs),
    ...mutations.map(({ authority_refs }, index) => gap(ref, `mutations.${index}`, authority_refs)),
    gap(worldRef, "machine", world?.machine?.authority_refs),
    ...(world?.machine?.rules ?? []).map(({ authority_refs }, index) =>
      gap(worldRef, `machine.rules.${index}`, authority_refs),
    ),
  ]
}

/** Whether every rule of a chart can be evaluated, is backed, and agrees with the others. */
export const ruleFindings = (bound: BoundChart): ReadonlyArray<Finding> => {
  const { chart, world, ref } = bound
  const { environment, evaluator } = chart
  const at = findingIn(ref)
  const checks = checksOf(bound)
  const ids = new Set([...checks.map(({ oracle }) => oracle.id), ...environment.support.denied.map(entryId)])
  const unknown = (field: string, names: ReadonlyArray<string>) =>
    names.map((name) => !ids.has(name) && at("oracle_gap", field, `${name} is not the id of a check`))
  const machine = world?.machine
  const matches = declaredClasses.flatMap((name) =>
    environment.support[name].map((entry) => (typeof entry === "string" ? undefined : entry.match)),
  )
  return found([
    checks.length === 0 && at("oracle_gap", "evaluator.hard_oracles", "the chart has no check"),
    ...checks.flatMap((check) => checkFindings(bound, check)),
    ...conflictFindings(checks),
    ...authorityFindings(bound, checks),
    ...unknown("evaluator.protected_dimensions", evaluator.protected_dimensions),
    ...chart.mutations.flatMap(({ preserves, violates }, index) =>
      unknown(`mutations.${index}`, [...preserves, ...violates]),
    ),
    evaluator.residual_judge.enabled &&
      evaluator.residual_judge.rubric === "" &&
      at("oracle_gap", "evaluator.residual_judge.rubric", "the judge needs a rubric"),
    strayPath(ref, "environment.support", "support", matches),
    machine &&
      strayPath(environment.reset.recipe_ref ?? ref, "machine", "step", [
        machine.terminal,
        ...[...machine.rules, ...machine.adversarial].map(({ when }) => when),
      ]),
    badSchema(ref, "actor.output_schema", chart.actor.output_schema),
    badSchema(ref, "environment.actions.schema", environment.actions.schema),
    badSchema(ref, "environment.observations.schema", environment.observations.schema),
  ])
}
