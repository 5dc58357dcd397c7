import * as Effect from "effect/Effect"
import type { BoundChart } from "../../domain/emulator/closure/Atlas.js"
import { type Arm, harnessOf } from "../../domain/emulator/closure/harnesses.js"
import { fingerprintValue, sameFingerprint } from "../../domain/emulator/fingerprint.js"
import { isProved } from "../../domain/emulator/runtime/access.js"
import { attemptOf, concluded, type Performed, unstarted } from "../../domain/emulator/runtime/attempt.js"
import { mayUseNetwork, unenforcedEffect } from "../../domain/emulator/runtime/effects.js"
import { reset } from "../../domain/emulator/runtime/Episode.js"
import { renderPacket } from "../../domain/emulator/runtime/packet.js"
import { invalidEnvironment } from "../../domain/emulator/runtime/Run.js"
import { EmulatorStopped, type Finding, findingIn, stop } from "../../domain/emulator/Stop.js"
import { knownSecrets } from "../../domain/secrets/mask.js"
import { testCommandsOf } from "../../domain/tasks/gradeCheck.js"
import { Host } from "../ports/Host.js"
import { agentActor, commandActor } from "./actors.js"
import { isGitChart, resetGitWorld } from "./gitWorld.js"
import { openRoom, probeAccess } from "./room.js"
import { boundFiles, conditionsFor, type Setting } from "./Setting.js"

const admit = Effect.fnUntraced(function* ({ atlas, isolation }: Setting, bound: BoundChart) {
  const inRepository = isGitChart(bound)
  const sandboxed = inRepository || mayUseNetwork(bound) ? "online_sandbox" : "offline_sandbox"
  const hasTools = inRepository || atlas.contract.actor?.kind === "command"
  const unenforced = unenforcedEffect(bound, !hasTools ? "no_tools" : isolation === "portable" ? "none" : sandboxed)
  if (unenforced) return yield* new EmulatorStopped({ findings: [unenforced] })
  if (inRepository && bound.chart.environment.reset.expected_fingerprint === undefined)
    return yield* stop(
      "world_not_reconstructable",
      bound.ref,
      "environment.reset.expected_fingerprint",
      "the world is not implemented yet",
    )
  return {
    network: !hasTools || sandboxed === "online_sandbox",
    readOnly: bound.chart.environment.effects.filesystem === "read_only",
  }
})

const firstFinding = (error: EmulatorStopped): Finding => error.findings[0]!

/** One fresh run of one harness on one chart. A faulty environment is a result, and never the actor's. */
export const runChart = Effect.fn("runChart")(
  function* (setting: Setting, bound: BoundChart, arm: Arm, repeat: number) {
    const { atlas } = setting
    const { chart } = bound
    const runner = atlas.contract.actor
    const limits = yield* admit(setting, bound)
    const harness = harnessOf(atlas.contract, arm)
    const git = isGitChart(bound) ? yield* resetGitWorld(setting, bound, harness) : undefined
    if (git && !sameFingerprint(chart.environment.reset.expected_fingerprint ?? "", git.fingerprint))
      return yield* stop(
        "reset_not_repeatable",
        bound.ref,
        "environment.reset.expected_fingerprint",
        `the reset gave ${git.fingerprint}`,
      )
    const box = git?.box ?? (yield* openRoom(setting, harness.files, limits))
    const access = yield* probeAccess(box, setting, bound)
    if (box.isolation === "bubblewrap" && !isProved(access)) {
      const path = access.probes.find(({ readable }) => readable !== false)?.path
      return yield* stop("evaluator_contaminated", bound.ref, "actor", `the sandbox is not shown to hide ${path}`)
    }

    const conditions = conditionsFor(setting, runner)
    const request = {
      conditions,
      harness,
      prompt: renderPacket(chart, atlas.closure.files),
      timeoutMs: (chart.limits.timeout ?? conditions.rollout_timeout_s) * 1000,
      tools: git !== undefined,
      testCommands: git && testCommandsOf(git.job.task),
      runtimeConfig: arm.manifest.runtime_config,
    }
    const start = reset(bound, repeat)
    const performance = yield* runner?.kind === "command"
      ? commandActor(box, setting, runner, start, request)
      : agentActor(box, start, request)
    const performed: Performed = {
      ...performance,
      packet: request.prompt,
      given: [...harness.files, ...boundFiles(atlas, runner?.assets ?? [])],
      access,
      worldFingerprint: git?.fingerprint ?? (bound.world ? fingerprintValue(start.state) : null),
      retriable: runner?.kind !== "command",
      secrets: knownSecrets((yield* Host).env),
    }
    // The run has been paid for, so from here on every fault is part of its row.
    if (git === undefined || !concluded(performed)) return attemptOf(performed)
    return yield* Effect.match(git.grade, {
      onSuccess: (graded) => attemptOf({ ...performed, graded }),
      onFailure: (error) => {
        const fault =
          error._tag === "EmulatorStopped"
            ? firstFinding(error)
            : findingIn(bound.ref)("invalid_environment", "evaluator", error.message)
        return attemptOf({ ...performed, fault })
      },
    })
  },
  Effect.scoped,
  Effect.catchTag("EmulatorStopped", (error) => Effect.succeed(unstarted(invalidEnvironment(firstFinding(error))))),
)
