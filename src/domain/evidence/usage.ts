import { type Item, loadsOn } from "../routing/Item.js"
import { percent } from "../wording.js"
import { pathInTree } from "./paths.js"
import type { Session, SessionEvent } from "./Session.js"

export interface Tally {
  readonly sessions: Set<string>
  uses: number
  lastUse: number
  /** How often its uses touched a file directly in each folder; "" is the top. */
  readonly folders: Map<string, number>
}

type Call = Pick<Extract<SessionEvent, { _tag: "ToolCall" }>, "cwd" | "name" | "paths" | "skills">

const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1)
const add = (counts: Map<string, number>, key: string, amount = 1) => counts.set(key, (counts.get(key) ?? 0) + amount)

/** Counts how items were used, one transcript at a time, without keeping its events. */
export const usageCounter = (items: ReadonlyArray<Item>, since: number) => {
  const tallies = new Map(
    items.map((item): [Item, Tally] => [item, { sessions: new Set(), uses: 0, lastUse: 0, folders: new Map() }]),
  )
  const skills = new Map(items.filter((item) => item.kind === "skill").map((item) => [item.name, item]))
  const rules = new Map(items.filter((item) => item.kind === "rule").map((item) => [item.file, item]))
  const scoped = [...rules.values()].filter((rule) => rule.paths.length > 0)
  const matching = new Map<string, ReadonlyArray<Item>>()
  const rulesOn = (path: string) => {
    const found = matching.get(path) ?? scoped.filter((rule) => loadsOn(rule, path))
    matching.set(path, found)
    return found
  }
  const sessions = new Set<string>()

  const open = (session: Session) => {
    // The turn's tool calls that are not known to have failed.
    const calls = new Map<string, Call>()
    let turn = { skills: new Set<Item>(), folders: new Map<string, number>() }
    let at = session.modifiedAt

    const use = (item: Item, { once = false, folder }: { once?: boolean; folder?: string } = {}) => {
      const tally = tallies.get(item)
      if (tally === undefined) return
      if (!(once && tally.sessions.has(session.id))) tally.uses += 1
      tally.sessions.add(session.id)
      tally.lastUse = Math.max(tally.lastUse, at)
      if (folder !== undefined) add(tally.folders, folder)
    }
    const invoke = (name: string) => {
      const skill = skills.get(name)
      if (skill === undefined) return
      use(skill)
      turn.skills.add(skill)
    }
    const touch = (cwd: string, named: string, isRead: boolean) => {
      const path = pathInTree(session.root, cwd, named)
      if (path === undefined || /^\.(claude|agents|codex)\//.test(path)) return
      const where = { once: !isRead, folder: folderOf(path) }
      add(turn.folders, where.folder)
      if (session.agent === "claude") for (const rule of rulesOn(path)) use(rule, where)
    }
    const carriedOut = (call: Call) => {
      call.skills.forEach(invoke)
      for (const path of call.paths) touch(call.cwd, path, call.name === "Read")
    }
    /** A skill's place is where the agent worked on the request for which it used the skill. */
    const endTurn = () => {
      for (const call of calls.values()) carriedOut(call)
      calls.clear()
      for (const skill of turn.skills) {
        const tally = tallies.get(skill)
        if (tally) for (const [folder, amount] of turn.folders) add(tally.folders, folder, amount)
      }
      turn = { skills: new Set(), folders: new Map() }
    }

    const loaded = new Set<Item>()
    const visit = (event: SessionEvent): void => {
      if ((event.at ?? since) < since) return
      if (event._tag === "Prompt" || (event._tag === "Command" && session.agent === "claude")) endTurn()
      at = event.at ?? at
      sessions.add(session.id)
      if (event._tag === "Prompt") {
        for (const mention of event.text.match(/(?<=(?:^|\s)@)[^\s,;:#]+/g) ?? []) touch(event.cwd, mention, true)
      } else if (event._tag === "Command") invoke(event.name)
      else if (event._tag === "Loaded") {
        const rule = rules.get(pathInTree(session.root, event.cwd, event.path) ?? "")
        if (rule !== undefined) loaded.add(rule)
      } else if (event._tag === "ToolCall") {
        const { cwd, id, line, name, paths, skills: named } = event
        if (paths.length + named.length > 0) calls.set(id || `line ${line}`, { cwd, name, paths, skills: named })
      } else if (event._tag === "ToolResult" && event.failed) calls.delete(event.id)
    }
    const close = () => {
      endTurn()
      const isCounted = session.agent === "claude" && sessions.has(session.id)
      const alwaysOn = isCounted ? [...rules.values()].filter((rule) => rule.paths.length === 0) : []
      for (const rule of [...loaded, ...alwaysOn]) if (!tallies.get(rule)?.sessions.has(session.id)) use(rule)
    }
    return { visit, close }
  }

  return { open, sessions, tallies }
}

export interface TopFolder {
  readonly folder: string
  readonly share: number
}

const CONCENTRATED = 0.8

/** The deepest folder that holds most of the use, else the top-level one that holds the most. */
export const topFolder = (folders: ReadonlyMap<string, number>): TopFolder | null => {
  const totals = new Map<string, number>()
  let all = 0
  for (const [folder, amount] of folders) {
    all += amount
    if (folder === "") add(totals, "./", amount)
    for (const slash of folder.matchAll(/\//g)) add(totals, folder.slice(0, slash.index + 1), amount)
  }
  const ranked = [...totals]
    .map(([folder, amount]) => ({ folder, share: amount / all }))
    .toSorted((left, right) => right.share - left.share || left.folder.length - right.folder.length)
  const concentrated = ranked.filter(({ share }) => share >= CONCENTRATED)
  return concentrated.toSorted((left, right) => right.folder.length - left.folder.length)[0] ?? ranked[0] ?? null
}

export const hintsFor = (item: Item, uses: number, top: TopFolder | null, tasks: number): ReadonlyArray<string> => [
  ...(tasks === 0 && uses > 0 ? ["used, but no task can load it: harvest a task in its area before testing it"] : []),
  ...(tasks === 0 && uses === 0 ? ["no use, no task: nothing could measure its removal"] : []),
  ...(item.tier === "always" && uses >= 3 && top !== null && top.share >= CONCENTRATED && top.folder !== "./"
    ? [`narrowing candidate: ${percent(top.share)} of its use is in ${top.folder}`]
    : []),
]
