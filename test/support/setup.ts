import * as FastCheck from "effect/FastCheck"

FastCheck.configureGlobal({ seed: 20270102 })
