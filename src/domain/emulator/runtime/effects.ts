import type { BoundChart } from "../closure/Atlas.js"
import { type Finding, findingIn, found } from "../Stop.js"

/** What holds an actor in: no tools at all, or a sandbox that does or does not keep the network. */
export type Confinement = "no_tools" | "offline_sandbox" | "online_sandbox" | "none"

/** The first declared limit that nothing would enforce. */
export const unenforcedEffect = ({ chart, ref, world }: BoundChart, confinement: Confinement): Finding | undefined => {
  if (confinement === "no_tools" || confinement === "offline_sandbox") return undefined
  const { network, filesystem, external_side_effects } = chart.environment.effects
  const cause =
    confinement === "none"
      ? "this machine has no bubblewrap sandbox"
      : "the actor keeps its network and a writable workspace"
  const unenforced = (key: string, value: string) =>
    findingIn(ref)("invalid_environment", `environment.effects.${key}`, `${value} cannot be enforced, since ${cause}`)
  return found([
    network !== "allow_recorded" && unenforced("network", network),
    external_side_effects !== "explicit" && unenforced("external_side_effects", external_side_effects),
    confinement === "none" && filesystem !== "declared_roots" && unenforced("filesystem", filesystem),
    world?.repository !== undefined && filesystem === "read_only" && unenforced("filesystem", filesystem),
  ])[0]
}

export const mayUseNetwork = ({ chart: { environment } }: BoundChart): boolean =>
  environment.effects.network === "allow_recorded" && environment.effects.external_side_effects === "explicit"
