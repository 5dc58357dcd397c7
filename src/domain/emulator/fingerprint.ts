import canonicalize from "canonicalize"
import { sha256 } from "../files/digest.js"

export const fingerprintBytes = (content: string | Uint8Array): string => `sha256:${sha256(content)}`

/** Over the value's RFC 8785 form. */
export const fingerprintValue = (value: unknown): string => fingerprintBytes(canonicalize(value) ?? "null")

/** A digest that a file declares may be bare hex, in either case. */
export const sameFingerprint = (declared: string, actual: string): boolean =>
  `sha256:${declared.toLowerCase().replace(/^sha256:/, "")}` === actual

export const shortFingerprint = (fingerprint: string): string => fingerprint.slice(7, 19)

/** A number in [0, 1) that depends on the keys alone. */
export const seededShare = (...keys: ReadonlyArray<string | number>): number =>
  parseInt(sha256(keys.join("\n")).slice(0, 12), 16) / 2 ** 48
