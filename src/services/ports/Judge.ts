import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Endpoint } from "../../domain/judge/resolveJev.js"
import type { Inquiry, ModelCard, Reply, Silence } from "../../domain/judge/wire.js"

/** The optional judge. It advises on what to try, never on a verdict. Programs reach it through `consult`. */
export class Judge extends Context.Tag("cortex/Judge")<
  Judge,
  {
    /** One attempt, with no time limit of its own. */
    readonly ask: (endpoint: Endpoint, inquiry: Inquiry) => Effect.Effect<Reply, Silence>
    readonly models: (endpoint: Endpoint) => Effect.Effect<ReadonlyArray<ModelCard>, Silence>
  }
>() {}
