import type { Bundle } from "../../files/Bundle.js"
import { fingerprintBytes, fingerprintValue } from "../fingerprint.js"

export interface Probe {
  readonly path: string
  /** Null when the probe gave no answer. */
  readonly readable: boolean | null
}

export interface AccessProof {
  readonly mechanism: string
  readonly readable_roots: ReadonlyArray<string>
  readonly hidden_roots: ReadonlyArray<string>
  readonly probes: ReadonlyArray<Probe>
}

/** A shell script that tries each of its arguments. A hidden folder may be present but empty, so it must list nothing. */
export const PROBE_SCRIPT = `n=0
for path in "$@"; do
  if { [ -d "$path" ] && [ -n "$(ls -A "$path")" ]; } 2>/dev/null || { [ -f "$path" ] && head -c 1 "$path"; } >/dev/null 2>&1
  then echo "probe $n readable"; else echo "probe $n hidden"; fi
  n=$((n + 1))
done`

export const readProbes = (paths: ReadonlyArray<string>, output: string): ReadonlyArray<Probe> =>
  paths.map((path, index) => ({
    path,
    readable: output.includes(`probe ${index} readable`)
      ? true
      : output.includes(`probe ${index} hidden`)
        ? false
        : null,
  }))

export const isProved = ({ mechanism, probes }: AccessProof): boolean =>
  mechanism === "bubblewrap" && probes.length > 0 && probes.every(({ readable }) => readable === false)

/** All that an actor was given. */
export const inventoryOfActor = (packet: string, files: Bundle) => {
  const entries = [
    { path: "<packet>", sha256: fingerprintBytes(packet) },
    ...files.map(({ path, content }) => ({ path, sha256: fingerprintBytes(content) })),
  ]
  return { entries, fingerprint: fingerprintValue(entries) }
}
