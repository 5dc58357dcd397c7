import * as Effect from "effect/Effect"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { mutateCharts } from "../../services/emulator/mutate.js"
import { findAtlas } from "../../services/emulator/readRequest.js"
import { command } from "../framework/command.js"
import { whole } from "../framework/flags.js"
import { selection, spec, spending } from "./parameters.js"
import { renderMutations } from "./render.js"

export default command({
  parameters: {
    spec,
    ...selection,
    combinations: whole("combinations", "Cases of each chart that change several dimensions"),
    ...spending,
  },
  example: "cortex emulator mutate my-atlas --charts release",
  run: (options) =>
    Effect.flatMap(findAtlas(options.spec), (place) => mutateCharts(place, options)).pipe(Effect.provide(RolloutsLive)),
  render: renderMutations,
})
