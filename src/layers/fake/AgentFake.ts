import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { AgentIdentity, AgentReport } from "../../domain/agent/AgentReport.js"
import { layoutOf } from "../../domain/agent/layout.js"
import { itemsOf, loadsOn } from "../../domain/routing/Item.js"
import { Agent } from "../../services/ports/Agent.js"
import type { Files } from "./FileSystemFake.js"
import { editTree, readTree } from "./WorkspaceFake.js"

export interface FakeRun extends Partial<AgentReport> {
  /** New text by path; null deletes a file. */
  readonly edits?: Readonly<Record<string, string | null>>
}

/** What an agent does with a prompt and its workspace, the arm's harness included. */
export type FakeBehaviour = (given: {
  readonly prompt: string
  readonly tree: Files
  readonly model: string
}) => FakeRun | Effect.Effect<FakeRun>

/** Unless a run says otherwise, it completes, costs ten cents, and loads every item that covers a file it edited. */
export const AgentFake = (behaviour: FakeBehaviour, identity: Partial<AgentIdentity> = {}) =>
  Layer.effect(
    Agent,
    Effect.map(FileSystem, (fs) => {
      const self = { name: "fake", version: "1.0.0", reportsLoading: true, reportsCost: true, setup: "", ...identity }
      return Agent.of({
        identify: () => Effect.succeed(self),
        run: Effect.fnUntraced(
          function* (box, { conditions, harness, prompt }) {
            const acted = behaviour({ prompt, tree: yield* Effect.orDie(readTree(box.root)), model: harness.model })
            const { edits = {}, ...report } = Effect.isEffect(acted) ? yield* acted : acted
            yield* editTree(box.root, edits)
            const loaded = itemsOf(harness.files, layoutOf(conditions.agent)).filter((item) =>
              ["", ...Object.keys(edits)].some((path) => (path === "" ? item.paths.length === 0 : loadsOn(item, path))),
            )
            const names = (items: typeof loaded) => items.map(({ name }) => name).toSorted()
            const loading = {
              skills: names(loaded),
              rules: names(loaded.filter(({ kind }) => kind === "rule")),
              visible: names(loaded),
            }
            return {
              ending: "completed",
              detail: "",
              exitCode: report.ending === undefined ? 0 : 1,
              secs: 60,
              loading: self.reportsLoading ? loading : null,
              version: self.version,
              model: harness.model || null,
              tokens: 100_000,
              costUsd: self.reportsCost ? 0.1 : null,
              turns: 1,
              steps: [],
              claim: "",
              transcript: "",
              ...report,
            } satisfies AgentReport
          },
          Effect.provideService(FileSystem, fs),
        ),
      })
    }),
  )
