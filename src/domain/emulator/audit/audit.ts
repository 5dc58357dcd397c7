import { assembleAtlas, type Atlas, type BoundChart, entryFields } from "../closure/Atlas.js"
import { brokenDigests, type Closure } from "../closure/Closure.js"
import { type Finding, findingIn, found } from "../Stop.js"
import { chartFindings } from "./chartFindings.js"
import { leakageFindings } from "./leakage.js"

/** The first chart seen with each key. */
const firstSeen = () => {
  const seen = new Map<string, BoundChart>()
  return (key: string | undefined, bound: BoundChart): BoundChart => {
    if (key !== undefined && !seen.has(key)) seen.set(key, bound)
    return seen.get(key ?? "") ?? bound
  }
}

const rosterFindings = ({ charts, closure, contract }: Atlas): ReadonlyArray<Finding> => {
  const inRoot = findingIn(closure.root)
  const [withId, inGroup, ofSession] = [firstSeen(), firstSeen(), firstSeen()]
  return charts.flatMap((bound, index) => {
    const { chart, entry, ref } = bound
    const at = findingIn(ref)
    const differing = Object.entries(entryFields(chart)).find(([key, own]) => entry[key as keyof typeof entry] !== own)
    // Ids name files, and some file systems ignore case.
    const namesake = withId(chart.chart_id.toLowerCase(), bound)
    const mate = inGroup(chart.split.group_id, bound)
    const sibling = ofSession(chart.source.root_session_id ?? chart.source.session_id, bound)
    return found([
      differing &&
        inRoot("invalid_environment", `atlas.charts.${index}.${differing[0]}`, `${ref} says ${differing[1]}`),
      namesake !== bound && at("contract_ambiguity", "chart_id", `${namesake.ref} has this id too`),
      mate.chart.split.partition !== chart.split.partition &&
        at("holdout_contaminated", "split.partition", `${mate.ref} puts this group in ${mate.chart.split.partition}`),
      sibling.chart.split.group_id !== chart.split.group_id &&
        at(
          "holdout_contaminated",
          "split.group_id",
          `${sibling.ref} comes from the same session, yet is in another group`,
        ),
      contract.origin === "source_faithful" &&
        bound.world?.machine !== undefined &&
        inRoot("contract_ambiguity", "origin", `is source_faithful, yet ${ref} has a designed world`),
    ])
  })
}

export interface Audit {
  readonly atlas: Atlas | undefined
  readonly findings: ReadonlyArray<Finding>
}

/** Every reason not to run an atlas. Its meaning is examined only once all of its files can be read. */
export const audit = (closure: Closure): Audit => {
  const atlas = assembleAtlas(closure)
  const bound = [...closure.faults, ...brokenDigests(closure)]
  if (atlas === undefined || closure.faults.length > 0) return { atlas, findings: bound }
  return {
    atlas,
    findings: [...bound, ...rosterFindings(atlas), ...atlas.charts.flatMap(chartFindings), ...leakageFindings(atlas)],
  }
}
