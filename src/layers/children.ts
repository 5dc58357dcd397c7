import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process"
import { closeSync, openSync } from "node:fs"
import { Socket } from "node:net"
import type { Command } from "../services/ports/Process.js"
import { inheritedDescriptors } from "./processTable.js"

export type Child = ChildProcessWithoutNullStreams

/** Enough for an agent and a check, with their preconditions. */
const MOST_KINDS = 4

/**
 * Shells and editors leave descriptors open, such as a terminal's, which would lead out of a sandbox. Node cannot close
 * them for a child, but it can put the null device in their place.
 */
const coverInherited = (nothing: number): ReadonlyArray<number | "ignore"> => {
  const inherited = inheritedDescriptors()
  return Array.from({ length: Math.max(-1, ...inherited) + 1 }, (_, fd) =>
    inherited.includes(fd) ? nothing : "ignore",
  )
}

/** Node throws some failures to start, such as an argument that is too long, and emits the others. */
const fork = (
  { argv: [program = "", ...args], cwd, env, briefing }: Command,
  covers: ReadonlyArray<number | "ignore">,
): Child | Error => {
  try {
    const pipes = Array<"pipe">(briefing === undefined ? 3 : 4).fill("pipe")
    const stdio = [...pipes, ...covers.slice(pipes.length)]
    // A session of its own also keeps a sandboxed command from typing into the user's terminal.
    const child = spawn(program, args, { cwd, env, detached: true, stdio }).on("error", () => {})
    // Out of file descriptors, Node gives a child without pipes.
    return child.stdout ? (child as Child) : new Error(`${program} could not start (too many open files)`)
  } catch (error) {
    return new Error(`${program} could not start (${(error as NodeJS.ErrnoException).code})`)
  }
}

const isWaiting = (spare: Child | undefined): spare is Child =>
  spare?.pid !== undefined && spare.exitCode === null && spare.signalCode === null

/** A spare must not keep a program from ending. */
const setHeld = (child: Child, held: boolean): Child => {
  for (const handle of [child, ...child.stdio.filter((pipe) => pipe instanceof Socket)])
    handle[held ? "ref" : "unref"]()
  return child
}

/**
 * Starts commands. A fork blocks Node for half as long as a sandbox takes to stand, so once a briefed command has come
 * twice, the process for its next turn is forked while this one runs.
 */
export const makeStarter = () => {
  const nothing = openSync("/dev/null", "r")
  const covers = coverInherited(nothing)
  /** The latest kinds of command, oldest first. */
  const spares = new Map<string, Child | undefined>()

  const forget = (kind: string) => {
    const spare = spares.get(kind)
    if (isWaiting(spare)) spare.kill("SIGKILL")
    spares.delete(kind)
  }
  const replenish = (kind: string, command: Command) => {
    if (!spares.has(kind) || spares.get(kind) !== undefined) return
    const spare = fork(command, covers)
    if (!(spare instanceof Error)) spares.set(kind, setHeld(spare, false))
  }

  const start = (command: Command): Child | Error => {
    if (command.briefing === undefined) return fork(command, covers)
    const kind = JSON.stringify([command.argv, command.cwd, command.env])
    const spare = spares.get(kind)
    const child = isWaiting(spare) ? setHeld(spare, true) : fork(command, covers)
    if (child instanceof Error) return child
    ;(child.stdio[3] as Socket).on("error", () => {}).end(command.briefing)

    // Only after the event loop has closed this one's pipes, or it would wait for the fork too.
    if (spares.delete(kind)) setImmediate(replenish, kind, command)
    spares.set(kind, undefined)
    ;[...spares.keys()].slice(0, -MOST_KINDS).forEach(forget)
    return child
  }

  const close = () => {
    for (const kind of spares.keys()) forget(kind)
    closeSync(nothing)
  }
  return { start, close }
}
