// Inputs travel in pieces. One long command would hold up the heartbeats and leases that share its connection, and on a
// slow link it would outlast the socket's timeout and be sent again for ever.
import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import type { Connection } from "./connection.js"

const PIECE_BYTES = 2 ** 20
const UNFINISHED_SECONDS = 600

const offsetsIn = (length: number) =>
  Array.from({ length: Math.ceil(length / PIECE_BYTES) }, (_, index) => index * PIECE_BYTES)

/** The key appears whole or not at all. A piece names its offset, since ioredis repeats commands after a reconnection. */
export const upload = Effect.fnUntraced(function* ({ ask }: Connection, key: string, bytes: Buffer, seconds: number) {
  const unfinished = `${key}:${randomUUID()}`
  for (const offset of offsetsIn(bytes.length)) {
    const piece = bytes.subarray(offset, offset + PIECE_BYTES)
    yield* ask((redis) =>
      redis.multi().setrange(unfinished, offset, piece).expire(unfinished, UNFINISHED_SECONDS).exec(),
    )
  }
  yield* ask((redis) => redis.multi().rename(unfinished, key).expire(key, seconds).exec())
})

/** Nothing when the key is absent, or vanishes on the way. */
export const download = Effect.fnUntraced(function* ({ ask }: Connection, key: string, length: number) {
  const pieces = yield* Effect.forEach(offsetsIn(length), (offset) =>
    ask((redis) => redis.getrangeBuffer(key, offset, offset + PIECE_BYTES - 1)),
  )
  const bytes = Buffer.concat(pieces)
  return length > 0 && bytes.length === length ? bytes : undefined
})
