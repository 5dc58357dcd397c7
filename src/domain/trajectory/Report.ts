import { interleave } from "../experiment/Policy.js"
import type { ArmReport } from "./ArmReport.js"
import { assessArm, unlessEmpty } from "./assessArm.js"
import { compareArms } from "./comparison.js"
import { armNames, type Manifest } from "./Manifest.js"
import type { RunHeader } from "./Provenance.js"
import { rankArms, summarize } from "./ranking.js"
import { modelOf } from "./request.js"

export const planOf = (manifest: Manifest, repeats: number) => interleave([manifest.id], armNames(manifest), repeats)

/** Every planned run, those that never ended included, and what they add up to. */
export const outcomeOf = (manifest: Manifest, repeats: number, ended: ReadonlyArray<ArmReport>) => {
  const names = armNames(manifest)
  const byPlace = new Map(ended.map((run) => [`${run.arm}.${run.repeat}`, run]))
  const arms = planOf(manifest, repeats).map(({ arm }, at) => {
    const repeat = Math.floor(at / names.length) + 1
    return (
      byPlace.get(`${arm}.${repeat}`) ??
      assessArm(manifest, arm, repeat, { status: "incomplete", counted: false, errors: ["cancelled before it ended"] })
    )
  })
  const { comparisons, warnings } = compareArms(manifest, arms)
  const ranking = rankArms(names, arms, comparisons)
  return { summary: summarize(ranking), ranking, arms, comparisons, warnings }
}

function* caveats({ provenance, untouched }: RunHeader) {
  if (provenance.isolation === "portable")
    yield "without bubblewrap, an arm could read other arms' workspaces and the oracle's files"
  if (untouched.every(({ status }) => status === "passed"))
    yield "every oracle passes on the untouched fixture, so an arm succeeds by doing nothing"
  else if (!untouched.some(({ status }) => status === "failed" || status === "timeout"))
    yield "no oracle was seen to fail on the untouched fixture, because some could not run"
  if (provenance.launcher.agent)
    yield "the built-in launcher sets the model's identifier; its build, temperature and context budget are the agent's own"
}

interface Run {
  readonly runId: string
  readonly generatedAt: string
  readonly repeats: number
  readonly host: {
    readonly version: string
    readonly platform: string
    readonly arch: string
    readonly nodeVersion: string
  }
}

const historicalArch: Readonly<Record<string, string>> = { x64: "amd64", ia32: "386" }

/** `report.json`. The oracle's outcome comes first. */
export const buildReport = (manifest: Manifest, header: RunHeader, run: Run, ended: ReadonlyArray<ArmReport>) => {
  const { summary, ranking, arms, comparisons, warnings } = outcomeOf(manifest, run.repeats, ended)
  const { version, platform, arch, nodeVersion } = run.host
  return {
    schemaVersion: 1,
    runId: run.runId,
    scenarioId: manifest.id,
    generatedAt: run.generatedAt,
    summary,
    ranking,
    repeats: run.repeats,
    ...header.provenance,
    // A published package knows its version, but no commit or build date.
    harness: {
      cortexVersion: version,
      cortexCommit: null,
      cortexDate: null,
      goVersion: null,
      nodeVersion,
      goos: platform,
      goarch: historicalArch[arch] ?? arch,
      vcsModified: null,
    },
    model: modelOf(manifest),
    untouched: header.untouched,
    arms,
    comparisons: unlessEmpty(comparisons) ?? null,
    reportPath: "report.json",
    warnings: unlessEmpty([...caveats(header), ...warnings]),
  }
}
export type Report = ReturnType<typeof buildReport>
