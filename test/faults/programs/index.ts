import { emulator } from "./emulator.js"
import { loop } from "./loop.js"
import { tasks } from "./tasks.js"
import { trajectory } from "./trajectory.js"

/**
 * Each program that writes, as `run`, with the `world` and the files `elsewhere` that it starts with.
 *
 * - `before` runs first, unharmed; `killedAt: { rollout, program }` then runs until that rollout starts.
 * - `verdict` is what an experiment must come to; `outcome` checks any other result.
 * - `whole` marks a change that must never be seen half made, and `wholeOnInterrupt` one that only Ctrl-C must not
 *   halve. `parts` matches folders that must each be whole. `once` marks a command that is not repeated once done.
 * - `changes` lists what it may touch outside .evolve; `varies` matches files that also tell of retries.
 * - Recovery repeats `run`, and tries `resumes` too. A refusal whose remedy `says` so leads to the remedy's `program`.
 * - `alwaysAt` matches faults that the sample must include, since they are easy to get wrong.
 */
export const programs = { ...loop, ...tasks, ...trajectory, ...emulator }
