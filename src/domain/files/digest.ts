import { createHash } from "node:crypto"

export const sha256 = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex")

/** Names a value that our own code built, so its keys are always in the same order. */
export const fingerprintOf = (value: unknown): string => sha256(JSON.stringify(value)).slice(0, 16)
