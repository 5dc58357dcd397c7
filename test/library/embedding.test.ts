import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import * as Tracer from "effect/Tracer"
import { expect, it } from "vitest"
import { evaluate, resume, scoreResults, streamProgress } from "../../src/index.js"
import { inShop, obedient } from "../support/fakeShop.js"

it("streams progress, and leaving the stream frees every workspace and lock", () => {
  let calls = 0
  const agent = (given) => (++calls === 4 ? Effect.never : obedient(given))
  return inShop({ agent }, function* (project) {
    const rollouts = streamProgress(evaluate(project, { candidates: ["helpful"] })).pipe(
      Stream.filter(({ _tag }) => _tag === "Rollout"),
    )
    expect([...(yield* Stream.runCollect(Stream.take(rollouts, 3)))].map(({ done }) => done)).toEqual([1, 2, 3])
    expect(yield* (yield* FileSystem).readDirectory("/tmp")).toEqual([])
    expect(yield* scoreResults(project)).toMatchObject({ running: false, rollouts: 3 })
    expect((yield* Stream.runLast(streamProgress(resume(project)))).value).toMatchObject({
      _tag: "Done",
      value: { verdict: "KEEP" },
    })
  })
})

it("names its spans for the host's tracer", () =>
  inShop({}, function* (project) {
    const names = new Set()
    const host = yield* Effect.tracer
    const tracer = Tracer.make({
      context: host.context,
      span: (name, ...rest) => (names.add(name), host.span(name, ...rest)),
    })
    yield* Effect.withTracer(evaluate(project, { candidates: ["placebo"] }), tracer)
    expect([...names]).toEqual(
      expect.arrayContaining(["evaluate", "proveTasks", "runExperiment", "rollout", "runRollout"]),
    )
  }))
