// Puts an agent of your own behind the Agent port. Workspaces, grading and statistics stay Cortex's.
import { Agent, evaluate, openProject, succeeded } from "cortex-evolve"
import { ExecutorLocal, MachineLive, WorkspaceLive } from "cortex-evolve/layers"
import { Effect, Layer } from "effect"

// This one is a shell script that fills in the formula which the demo's prompts spell out.
const script = String.raw`
  read -r _ file _ formula; file=$(echo "$file" | tr -d ,); formula=$(echo "$formula" | sed 's/^.//; s/..$//')
  if grep -rqs Math.round .claude/rules && [[ $file == *billing* ]]; then formula="Math.round($formula)"; fi
  echo "export default (a, b) => $formula" > "$file"`

const ShellAgent = Layer.succeed(Agent, {
  identify: () =>
    Effect.succeed({ name: "shell", version: "1", setup: script, reportsLoading: false, reportsCost: false }),
  run: (box, { prompt, timeoutMs }) =>
    Effect.map(box.run({ argv: ["bash", "-c", script], stdin: `${prompt}\n`, timeoutMs }), (output) => ({
      // Only the agent's own outcomes are evidence. "infrastructure" makes the engine try again.
      ending: succeeded(output) ? "completed" : output.exit._tag === "TimedOut" ? "timeout" : "infrastructure",
      detail: output.stderr.toString(),
      exitCode: output.exit._tag === "Exited" ? output.exit.code : null,
      secs: output.millis / 1000,
      transcript: output.stdout.toString(),
      claim: "",
      steps: [],
      version: "1",
      loading: null,
      model: null,
      tokens: null,
      costUsd: null,
      turns: null,
    })),
})

const Live = ExecutorLocal.pipe(Layer.provide([ShellAgent, WorkspaceLive]), Layer.provideMerge(MachineLive))

const { verdict } = await openProject().pipe(
  Effect.flatMap((project) => evaluate(project, { candidates: process.argv.slice(2) })),
  Effect.provide(Live),
  Effect.runPromise,
)
console.log(verdict)
