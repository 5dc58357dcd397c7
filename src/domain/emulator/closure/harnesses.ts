import { isDeepStrictEqual } from "node:util"
import type { Harness } from "../../experiment/Harness.js"
import { type Bundle, byBytes, isWithin } from "../../files/Bundle.js"
import { matchesGlob } from "../contract/Condition.js"
import type { Contract } from "../contract/Contract.js"
import type { Candidate, Manifest } from "../contract/Manifest.js"
import { fingerprintBytes, fingerprintValue, sameFingerprint } from "../fingerprint.js"
import { type Finding, findingIn, found } from "../Stop.js"

export const CANDIDATES_FOLDER = "harnesses/candidates"

/** A harness as its files stand now. */
export interface Arm {
  readonly id: string
  /** The file that describes it. */
  readonly ref: string
  readonly files: Bundle
  readonly manifest: Manifest
  readonly fingerprint: string
}

export interface CandidateArm extends Arm {
  readonly written: Candidate
  /** Paths and runtime keys. */
  readonly changed: ReadonlyArray<string>
}

const sortedRoots = (roots: Manifest["roots"]) => roots.toSorted((left, right) => byBytes(left.path, right.path))

export const armOf = (ref: string, described: Manifest, files: Bundle): Arm => {
  const roots = files.map(({ path, executable, content }) => ({
    path,
    mode: executable ? ("100755" as const) : ("100644" as const),
    sha256: fingerprintBytes(content),
  }))
  const manifest = { ...described, roots: sortedRoots(roots) }
  return { id: manifest.harness_id, ref, files, manifest, fingerprint: fingerprintValue(manifest) }
}

const partsOf = ({ roots, runtime_config: { relevant_settings, ...runtime } }: Manifest) =>
  new Map<string, unknown>([
    ...roots.map(({ path, mode, sha256 }) => [path, [mode, sha256.toLowerCase().replace("sha256:", "")]] as const),
    ...Object.entries({ ...relevant_settings, ...runtime }).map(
      ([key, value]) => [`runtime_config.${key}`, value] as const,
    ),
  ])

export const differences = (left: Manifest, right: Manifest): ReadonlyArray<string> => {
  const [before, after] = [partsOf(left), partsOf(right)]
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((key) => !isDeepStrictEqual(before.get(key), after.get(key)))
    .sort()
}

const isRuntimeKey = (part: string) => part.startsWith("runtime_config.")

/** Patterns are globs, folders or runtime keys. */
const covers = (patterns: ReadonlyArray<string>, part: string): boolean =>
  matchesGlob(part, patterns) ||
  patterns.some((pattern) => isWithin(part, pattern) || part === `runtime_config.${pattern}`)

/** The factors that cover every change. Without declared ones, each skill, other file and runtime key is its own. */
const factorsCovering = (
  { comparison_policy: { factors } }: Contract,
  changed: ReadonlyArray<string>,
): ReadonlyArray<string> => {
  if (Object.keys(factors).length === 0) {
    const owners = new Set(changed.map((part) => /^(.*\/)?skills\/[^/]+(?=\/)/.exec(part)?.[0] ?? part))
    return owners.size === 1 ? [...owners] : []
  }
  return Object.entries(factors).flatMap(([name, globs]) =>
    changed.every((part) => covers(globs, part)) ? [name] : [],
  )
}

export const candidateArm = (
  contract: Contract,
  baseline: Arm,
  id: string,
  written: Candidate,
  overlay: Bundle,
): CandidateArm => {
  const replaced = [...written.removed_paths, ...overlay.map(({ path }) => path)]
  const files = [...baseline.files.filter(({ path }) => !replaced.some((gone) => isWithin(path, gone))), ...overlay]
  const base = baseline.manifest.runtime_config
  const { model = base.model, reasoning_effort = base.reasoning_effort, relevant_settings } = written.runtime_config
  const runtime_config = {
    model,
    reasoning_effort,
    relevant_settings: { ...base.relevant_settings, ...relevant_settings },
  }
  const ref = `${CANDIDATES_FOLDER}/${id}/candidate.yaml`
  const unnamed = armOf(ref, { ...baseline.manifest, harness_id: id, runtime_config }, files).manifest
  const changed = differences(baseline.manifest, unnamed)
  const factor = written.factor ?? factorsCovering(contract, changed)[0] ?? null
  return { ...armOf(ref, { ...unnamed, factor }, files), written, changed }
}

/** What `seal` writes into candidate.yaml. */
export const frozenFields = (baseline: Arm, candidate: CandidateArm) => ({
  candidate_id: candidate.id,
  baseline_harness_fingerprint: baseline.fingerprint,
  candidate_harness_fingerprint: candidate.fingerprint,
  changed_paths: candidate.changed,
})

export const baselineFindings = (baseline: Arm, written: Manifest): ReadonlyArray<Finding> =>
  differences(written, baseline.manifest).map((path) =>
    findingIn(baseline.ref)("comparison_drift", "roots", `${path} has changed since it was sealed`),
  )

export const candidateFindings = (
  contract: Contract,
  baseline: Arm,
  candidate: CandidateArm,
): ReadonlyArray<Finding> => {
  const at = findingIn(candidate.ref)
  const { written, changed, manifest } = candidate
  const covering = factorsCovering(contract, changed)
  const declared = Object.keys(contract.comparison_policy.factors).length > 0
  const roots = contract.target.harness_roots
  const outside = changed.find((part) => roots.length > 0 && !isRuntimeKey(part) && !covers(roots, part))
  const drift = found([
    !sameFingerprint(written.baseline_harness_fingerprint ?? "", baseline.fingerprint) &&
      at("comparison_drift", "baseline_harness_fingerprint", "the candidate is not sealed against this baseline"),
    !sameFingerprint(written.candidate_harness_fingerprint ?? "", candidate.fingerprint) &&
      at("comparison_drift", "candidate_harness_fingerprint", "the candidate has changed since it was sealed"),
    !isDeepStrictEqual(written.changed_paths.toSorted(), changed) &&
      at("comparison_drift", "changed_paths", `the real difference is ${changed.join(", ")}`),
  ])
  return found([
    drift[0],
    candidate.id === baseline.id && at("contract_ambiguity", "candidate_id", "is the baseline's id"),
    outside !== undefined && at("comparison_drift", "changed_paths", `${outside} is outside target.harness_roots`),
    changed.length === 0 && at("multiple_factors", "changed_paths", "the candidate changes nothing"),
    changed.length > 0 &&
      (declared ? !covering.includes(manifest.factor ?? "") : covering.length === 0) &&
      at(
        "multiple_factors",
        "factor",
        `${changed.join(", ")} ${written.factor && declared ? `is not all within ${written.factor}` : "is not one factor"}`,
      ),
  ])
}

/** What a request expects of the harnesses. */
export interface Authorised {
  /** Globs of the paths that a candidate may change, and may not. */
  readonly allowed?: ReadonlyArray<string> | undefined
  readonly forbidden?: ReadonlyArray<string> | undefined
  readonly factor?: string | undefined
  /** The baseline's id, fingerprint or place in the atlas. */
  readonly baseline?: string | undefined
}

export const authorisationFindings = (
  baseline: Arm,
  candidates: ReadonlyArray<CandidateArm>,
  expected: Authorised,
): ReadonlyArray<Finding> => {
  const { allowed = [], forbidden = [], factor, baseline: named = baseline.id } = expected
  const isBaseline =
    named === baseline.id || isWithin(baseline.ref, named) || sameFingerprint(named, baseline.fingerprint)
  return found([
    !isBaseline &&
      findingIn(baseline.ref)("comparison_drift", "harness_id", `the request expects the baseline ${named}`),
    ...candidates.flatMap(({ ref, changed, manifest }) => {
      const path = changed.find((part) => covers(forbidden, part) || (allowed.length > 0 && !covers(allowed, part)))
      return [
        path !== undefined &&
          findingIn(ref)("comparison_drift", "changed_paths", `the request does not authorise ${path}`),
        factor !== undefined &&
          factor !== manifest.factor &&
          findingIn(ref)("multiple_factors", "factor", `the request is about ${factor}`),
      ]
    }),
  ])
}

export const harnessOf = ({ target }: Contract, { files, manifest }: Arm): Harness => ({
  owns: [
    ...new Set([
      ...target.harness_roots,
      ...files.map(({ path }) => path).filter((path) => !covers(target.harness_roots, path)),
    ]),
  ],
  files,
  model: manifest.runtime_config.model ?? "",
})
