import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { note } from "../../services/ports/Progress.js"
import { digestFixture } from "../../services/trajectory/fixture.js"
import { command } from "../framework/command.js"
import { argument, toggle } from "../framework/flags.js"

export default command({
  parameters: {
    folder: argument("folder", "The fixture"),
    portable: toggle("portable", "Take file modes as git keeps them, so that the digest holds under any umask"),
  },
  example: "cortex trajectory digest fixture --portable",
  run: ({ folder, portable }) =>
    Effect.tap(digestFixture(resolve(folder), { portable }), ({ warnings }) => Effect.forEach(warnings, note)),
  render: ({ digest }) => digest,
})
