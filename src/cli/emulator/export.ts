import * as Effect from "effect/Effect"
import { datasetNames } from "../../domain/emulator/report/datasets.js"
import { exportExperiment } from "../../services/emulator/export.js"
import { findAtlas } from "../../services/emulator/readRequest.js"
import { command } from "../framework/command.js"
import { text, toggle } from "../framework/flags.js"
import { spec } from "./parameters.js"
import { renderReports } from "./render.js"

export default command({
  parameters: {
    spec,
    id: text("id", "A folder name under runs/; the newest when absent"),
    preferences: toggle("preferences", "Write preference rows"),
    trajectories: toggle("trajectories", "Write trajectory rows"),
    curriculum: toggle("curriculum", "Write curriculum rows"),
  },
  example: "cortex emulator export my-atlas --preferences",
  run: ({ spec, id, ...wanted }) =>
    Effect.flatMap(findAtlas(spec), (place) =>
      exportExperiment(place, { id, datasets: datasetNames.filter((name) => wanted[name]) }),
    ),
  render: renderReports,
})
