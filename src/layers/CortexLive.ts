import * as Layer from "effect/Layer"
import { JudgeLive } from "./judge/JudgeLive.js"
import { MachineLive } from "./MachineLive.js"
import { RolloutsLive } from "./RolloutsLive.js"

/** Every port, on this machine. */
export const CortexLive = Layer.merge(RolloutsLive, JudgeLive).pipe(Layer.provideMerge(MachineLive))
