import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import { isDiskFull } from "../files.js"
import type { Box } from "../ports/Workspace.js"

const PROBE = new Uint8Array(2 ** 17)

/**
 * Fails if the box's disk is full: what could not write there did not have a fair try. The probe's name cannot be
 * guessed, so nothing that ran in the box can have put a link in its place.
 */
export const requireRoom = (box: Box) =>
  Effect.suspend(() => box.writeScratch([{ path: `room-${randomUUID()}`, executable: false, content: PROBE }])).pipe(
    Effect.catchIf(
      (error) => !isDiskFull(error),
      () => Effect.void,
    ),
  )
