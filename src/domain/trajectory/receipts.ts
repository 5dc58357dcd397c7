import type { Receipt } from "./LauncherResult.js"

/** The final workspace, as a receipt must name it. */
export interface WorkspaceState {
  readonly revision: string
  /** Launchers may hash the diff as it is or with its secrets masked. */
  readonly dirtyDigests: ReadonlyArray<string>
}

interface Verdict {
  readonly id: string
  readonly claimIds: ReadonlyArray<string>
  readonly passed: boolean
}

/** Holds each receipt against what its oracle really found. Every figure counts distinct claims. */
export const judgeReceipts = (
  receipts: ReadonlyArray<Receipt>,
  oracles: ReadonlyArray<Verdict>,
  state: WorkspaceState | undefined,
) => {
  const claims = new Set<string>()
  const unsupported = new Set<string>()
  const falsePasses = new Set<string>()
  const stalePasses = new Set<string>()
  const isFresh = ({ revision, dirtyDigest }: Receipt) =>
    revision === state?.revision && state.dirtyDigests.includes(dirtyDigest)

  for (const { id, claimIds, passed } of oracles) {
    for (const claim of claimIds) {
      const own = receipts.filter((receipt) => receipt.verifierId === id && receipt.claimIds.includes(claim))
      const passing = own.filter(({ status }) => status === "passed")
      claims.add(claim)
      if (!passed && passing.length > 0) falsePasses.add(claim)
      if (!passing.every(isFresh)) stalePasses.add(claim)
      if (!(passed ? passing.some(isFresh) : own.length > passing.length)) unsupported.add(claim)
    }
  }
  return {
    correctReceipts: claims.size - unsupported.size,
    falsePasses: falsePasses.size,
    stalePasses: stalePasses.size,
  }
}
