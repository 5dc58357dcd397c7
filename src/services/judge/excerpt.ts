import * as Effect from "effect/Effect"
import { knownSecrets, maskSecrets } from "../../domain/secrets/mask.js"
import { Host } from "../ports/Host.js"

export const MAX_PATHS = 50
const MAX_CHARACTERS = 4000

/** Gives the start of a text. It is masked before the cut, which could leave a secret too short to recognise. */
export const excerpt = Effect.map(Host, ({ env }) => {
  const secrets = knownSecrets(env)
  return (text: string) => maskSecrets(text, secrets).slice(0, MAX_CHARACTERS)
})
