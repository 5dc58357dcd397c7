import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Host } from "../../services/ports/Host.js"

/** A quiet machine with one CPU, an empty environment, and `/repo` as its working folder. */
export const HostFake = (overrides: Partial<Host["Type"]> = {}) =>
  Layer.succeed(Host, {
    env: {},
    cwd: "/repo",
    home: "/home/user",
    temp: "/tmp",
    name: "fake",
    platform: "linux",
    arch: "x64",
    cpus: 1,
    availableMemoryMb: Effect.succeed(16_384),
    runnable: Effect.succeed(null),
    node: "/usr/bin/node",
    packageRoot: "/opt/cortex",
    version: "0.0.0",
    cortex: ["cortex"],
    ...overrides,
  })
