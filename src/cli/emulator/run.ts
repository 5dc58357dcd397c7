import * as Effect from "effect/Effect"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { runHarness } from "../../services/emulator/run.js"
import { findAtlas } from "../../services/emulator/readRequest.js"
import { command } from "../framework/command.js"
import { whole } from "../framework/flags.js"
import { selection, spec, spending } from "./parameters.js"
import { renderReports } from "./render.js"

export default command({
  parameters: { spec, ...selection, repeats: whole("repeats", "Runs of each chart"), ...spending },
  example: "cortex emulator run my-atlas --candidate verify-first",
  run: (options) =>
    Effect.flatMap(findAtlas(options.spec), (place) => runHarness(place, options)).pipe(Effect.provide(RolloutsLive)),
  render: renderReports,
})
