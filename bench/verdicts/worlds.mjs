// Simulated suites whose true pass rates are known, so that a verdict can be marked right or wrong.
// A task is { id, theme, reachable, exposed, base, cand }. A policy sees only the first three.

/** A seeded stream of numbers on [0, 1): Marsaglia's xorshift128. */
export const stream = (seed) => {
  let [a, b, c, d] = [Math.imul(seed + 1, 0x2545f491), 362436069, 521288629, 88675123]
  const next = () => {
    const t = a ^ (a << 11)
    ;[a, b, c, d] = [b, c, d, d ^ (d >>> 19) ^ t ^ (t >>> 8)]
    return (d >>> 0) / 2 ** 32
  }
  for (let warm = 0; warm < 24; warm++) next()
  return next
}

export const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random())
export const pick = (random, items) => items[Math.floor(random() * items.length)]

const fromLogOdds = (logOdds) => 1 / (1 + Math.exp(-logOdds))
const around = (centre, spread) => (random) => fromLogOdds(centre + spread * normal(random))

/** Base pass rates of the tasks that a candidate is about, and of the others. */
export const suites = {
  solid: { theme: around(-1.8, 1), other: around(3, 2) },
  noisy: { theme: around(-0.8, 0.7), other: around(1, 1) },
  hard: { theme: around(-3, 1), other: around(-0.5, 3) },
  deterministic: { theme: () => 0, other: (random) => Number(random() < 0.85) },
}

const cure = (tasks, share) => tasks.forEach((task) => (task.cand += share * (1 - task.cand)))
const themeOf = (tasks) => tasks.filter((task) => task.theme)
const bystanders = (tasks) => tasks.filter((task) => !task.theme && task.exposed)

/** What a candidate truly does. `keep` is the right verdict and `share` its part of the mix. */
export const kinds = {
  placebo: { keep: false, share: 0.3, apply: () => {} },
  "never loads": { keep: false, share: 0.05, apply: (tasks) => tasks.forEach((task) => (task.exposed = false)) },
  "cures most": { keep: true, share: 0.25, apply: (tasks, random) => cure(themeOf(tasks), 0.75 + random() / 4) },
  "cures half": { keep: true, share: 0.12, apply: (tasks, random) => cure(themeOf(tasks), 0.45 + random() / 5) },
  "cures one task": { keep: true, share: 0.08, apply: (tasks, random) => cure([pick(random, themeOf(tasks))], 0.95) },
  "breaks one": {
    keep: false,
    share: 0.1,
    apply: (tasks, random) => {
      cure(themeOf(tasks), 0.8)
      Object.assign(pick(random, bystanders(tasks)), { base: 0.9 + random() / 10, cand: random() ** 2 / 4 })
    },
  },
  erodes: {
    keep: false,
    share: 0.1,
    apply: (tasks, random) => {
      cure(themeOf(tasks), 0.8)
      const kept = 0.4 + 0.3 * random()
      for (const task of bystanders(tasks)) task.cand *= kept
    },
  },
}

export const sizes = [6, 12, 30]

/** The theme is one to five tasks anywhere in the suite, and the candidate reaches from a third to all of the rest. */
export const makeSuite = (suite, kind, size, random) => {
  const themed = 1 + Math.floor(random() * Math.min(5, size / 2))
  const spread = Math.min(1, 1 / 3 + random())
  const tasks = Array.from({ length: size }, (_, index) => {
    const theme = index < themed
    const base = theme ? suite.theme(random) : suite.other(random)
    const exposed = index <= themed + 1 || random() < spread
    const reachable = theme || random() < (exposed ? 0.92 : 0.15)
    return { theme, reachable, exposed, base, cand: base, order: random() }
  })
    .sort((a, b) => a.order - b.order)
    .map((task, index) => ({ ...task, id: `t${index}` }))
  kind.apply(tasks, random)
  return tasks
}

/** Every sort of world in a mix, as { suite, size, name, keep, share, make(random) }. */
export const ownMix = (names = Object.keys(suites)) =>
  names.flatMap((suite) =>
    sizes.flatMap((size) =>
      Object.entries(kinds).map(([name, kind]) => ({
        ...kind,
        suite,
        size,
        name,
        make: (random) => makeSuite(suites[suite], kind, size, random),
      })),
    ),
  )

/** The same from a module that exports `candidates`, `suiteSizes` and `makeWorld(candidate, size, random)`. */
export const outsideMix = ({ candidates, suiteSizes, makeWorld }) =>
  suiteSizes.flatMap((size) =>
    Object.entries(candidates).map(([name, kind]) => ({
      ...kind,
      suite: "outside",
      size,
      name,
      make: (random) => makeWorld(kind, size, random),
    })),
  )

export const visible = (tasks) => tasks.map(({ id, theme, reachable }) => ({ id, theme, reachable }))

/** An agent: (request, time) => { pass, exposed, secs }. Failures take longer. `drift` moves both arms' rates. */
export const agentFor = (tasks, random, { drift = (rate) => rate, slowdown = 1.5 } = {}) => {
  const byId = new Map(tasks.map((task) => [task.id, task]))
  return ({ task: id, arm }, time) => {
    const task = byId.get(id)
    const pass = random() < drift(arm === "base" ? task.base : task.cand, time)
    return {
      pass,
      exposed: arm !== "base" && task.exposed,
      secs: Math.exp(0.4 * normal(random)) * (pass ? 1 : slowdown),
    }
  }
}

/** The counts that an earlier experiment with `runs` base rollouts of each task would have left. */
export const historyFor = (tasks, random, runs) =>
  Object.fromEntries(
    tasks.map(({ id, base }) => [
      id,
      { runs, passes: Array.from({ length: runs }).filter(() => random() < base).length },
    ]),
  )

/** Items and a suite for pruning. A needed item holds up one of its tasks; the first two cover for each other. */
export const makeHarness = (random, { items = 40, needed = 8, size = 12 } = {}) => {
  const tasks = Array.from({ length: size }, (_, index) => ({ id: `t${index}`, base: suites.solid.other(random) }))
  const all = Array.from({ length: items }, (_, index) => {
    const everywhere = random() < 0.5
    const reach = tasks.filter(() => everywhere || random() < 0.25)
    return { name: `item${index}`, reach: reach.length > 0 ? reach : [pick(random, tasks)], order: random() }
  })
  const needs = all.slice(1, needed + 1).map((item, index) => {
    const task = pick(random, item.reach)
    task.base = Math.max(task.base, 0.85 + 0.15 * random())
    const twin = index === 0 ? [Object.assign(all[0], { reach: item.reach })] : []
    return { task: task.id, anyOf: [item, ...twin].map(({ name }) => name), left: 0.4 * random() }
  })
  const unmet = (removed) => needs.filter(({ anyOf }) => anyOf.every((name) => removed.includes(name)))
  return {
    items: all.sort((a, b) => a.order - b.order).map(({ name, reach }) => ({ name, tasks: reach.map(({ id }) => id) })),
    useless: all.map(({ name }) => name).filter((name) => !needs.some(({ anyOf }) => anyOf.includes(name))),
    needs,
    unmet,
    rate: (id, removed) =>
      unmet(removed).reduce(
        (rate, need) => (need.task === id ? rate * need.left : rate),
        tasks.find((task) => task.id === id).base,
      ),
  }
}
