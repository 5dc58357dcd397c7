import * as FastCheck from "effect/FastCheck"
import { afterEach } from "vitest"

FastCheck.configureGlobal({ seed: 20270102 })

// Tests on fake layers never leave the microtask queue, which would starve the runner's own messages.
afterEach(() => new Promise((resolve) => setImmediate(resolve)))
