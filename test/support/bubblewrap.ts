import { spawnSync } from "node:child_process"

/** The tests' own PATH, which is where they would find it. */
const env = { PATH: "/usr/bin:/bin" }
const probe = ["--unshare-user", "--unshare-pid", "--unshare-net", "--ro-bind", "/", "/", "--proc", "/proc"]
const overlay = ["--overlay-src", import.meta.dirname, "--tmp-overlay", "/mnt"]

export const hasBubblewrap = spawnSync("bwrap", [...probe, ...overlay, "true"], { env }).status === 0
if (!hasBubblewrap) console.warn("bubblewrap with overlays cannot run here, so the tests that need it are skipped")

export const isolations = hasBubblewrap ? ["bubblewrap", "portable"] : ["portable"]

/** Stands in for bubblewrap on a system that denies user namespaces. */
export const deniedBwrap = `#!/bin/sh
case "$1" in --help) echo "--argv0 --perms --as-pid-1"; exit;; esac
echo "bwrap: setting up uid map: Permission denied" >&2; exit 1
`
