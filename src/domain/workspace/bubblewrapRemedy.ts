/** What to do about a bubblewrap that cannot seal a rollout, going by its own complaint. */
export const bubblewrapRemedy = (complaint: string): string => {
  if (/not on PATH|Unknown option|setuid/.test(complaint))
    return "Install bubblewrap 0.11 or later, not setuid. conda-forge has it where the system's is older."
  if (/uid map|namespace|RTM_NEWADDR/.test(complaint))
    return "Allow user namespaces. Ubuntu needs an AppArmor profile for bwrap; a container needs its seccomp profile lifted."
  if (/overlay/.test(complaint))
    return "Overlays need Linux 5.11, and environment.sandbox_root on a local file system that is not an overlay itself."
  return "docs/isolation.md lists what bubblewrap needs."
}
