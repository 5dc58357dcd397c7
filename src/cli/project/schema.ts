import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import { jsonSchemas } from "../../domain/jsonSchemas.js"
import { command } from "../framework/command.js"

export default command({
  parameters: {
    file: Args.choice(Object.entries(jsonSchemas), { name: "file" }).pipe(
      Args.withDescription(Object.keys(jsonSchemas).join(", ")),
    ),
  },
  example: "cortex schema config > .evolve/config.schema.json",
  run: ({ file }) => Effect.sync(file),
})
