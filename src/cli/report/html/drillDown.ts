import type { Details } from "../../../domain/report/Details.js"
import type { Outcome } from "../../../domain/report/Rollout.js"

export interface PageRollout {
  readonly id: string
  readonly task: string
  readonly arm: string
  readonly run: number
  readonly outcome: Outcome
  readonly why: string
  readonly facts: ReadonlyArray<readonly [name: string, value: string]>
  readonly details: Details | undefined
}

export interface PageData {
  readonly baseline: string | undefined
  readonly rollouts: ReadonlyArray<PageRollout>
}

/** The page's script. Its source is written into the page, so it may use nothing from outside its own body. */
export const drillDown = (): void => {
  const byId = <E extends HTMLElement>(id: string) => document.getElementById(id) as E
  const { baseline, rollouts } = JSON.parse(byId("data").textContent) as PageData
  const taskChoice = byId<HTMLSelectElement>("task")
  const sides = ["left", "right"].map((side) => ({
    choice: byId<HTMLSelectElement>(`${side}-choice`),
    pane: byId(side),
  }))

  // Strings become text nodes: nothing here parses markup.
  const element = (tag: string, className: string, ...children: ReadonlyArray<Node | string>) => {
    const made = Object.assign(document.createElement(tag), { className })
    made.append(...children)
    return made
  }
  const scrolling = (...children: ReadonlyArray<Node | string>) =>
    Object.assign(element("pre", "", ...children), { tabIndex: 0 })
  const part = (heading: string, body: Node | string) =>
    element("div", "part", element("h4", "", heading), body || element("p", "muted", "None was kept."))

  const stepList = ({ steps }: Details) =>
    element(
      "ol",
      "steps",
      ...steps.map(({ failed, output, text, tool }) => {
        if (tool === null) return element("li", "message", text)
        const summary = element(
          "summary",
          "",
          element("b", failed ? "fail" : "", failed ? `${tool} (failed) ` : `${tool} `),
          text.slice(0, 200),
        )
        return element("li", "", element("details", "", summary, scrolling(text), output && scrolling(output)))
      }),
    )

  const lineClass = (line: string) => {
    if (/^(diff |--- |\+\+\+ |@@)/.test(line)) return "muted"
    return line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : ""
  }
  const diffView = (diff: string) => {
    const view = scrolling()
    for (const line of diff.trimEnd().split("\n")) view.append(element("span", `line ${lineClass(line)}`, `${line}\n`))
    return view
  }

  const partsOf = ({ details, facts, id, outcome, why }: PageRollout) => [
    element(
      "div",
      "part",
      element(
        "p",
        "",
        element("b", outcome, { pass: "✓ Passed. ", fail: "✕ Failed. ", invalid: "! Invalid. " }[outcome]),
        why,
      ),
      element("dl", "", ...facts.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)])),
    ),
    ...(details === undefined
      ? [element("p", "muted", `Its evidence is not in this page. See cortex show ${id}`)]
      : [
          part("Steps", details.steps.length > 0 ? stepList(details) : ""),
          part("Diff", details.diff && diffView(details.diff)),
          part("Check output", details.check && scrolling(details.check)),
        ]),
  ]

  const draw = () => {
    for (const { choice, pane } of sides) {
      const rollout = rollouts.find(({ id }) => id === choice.value)
      pane.replaceChildren(
        ...(rollout ? partsOf(rollout) : [element("p", "muted", "This arm has no rollout of the task.")]),
      )
    }
  }

  /** Shows a rollout of the baseline beside one of another arm, with different outcomes where there are any. */
  const open = (task: string, chosen?: PageRollout) => {
    const own = rollouts.filter((rollout) => rollout.task === task).sort((a, b) => a.arm.localeCompare(b.arm))
    const pool = (isBase: boolean) =>
      chosen && (chosen.arm === baseline) === isBase
        ? [chosen]
        : own
            .filter(({ arm }) => (arm === baseline) === isBase)
            .sort((a, b) => Number(a.outcome === "invalid") - Number(b.outcome === "invalid"))
    const differing = (from: PageRollout | undefined, among: ReadonlyArray<PageRollout>) =>
      among.find(({ outcome }) => outcome !== "invalid" && outcome !== from?.outcome)
    const [bases, others] = [pool(true), pool(false)]
    const right = differing(bases[0], others) ?? others[0]
    const pair = [differing(right, bases) ?? bases[0], right]
    taskChoice.value = task
    sides.forEach(({ choice }, side) => {
      choice.replaceChildren(
        ...own.map(({ arm, id, outcome, run }) => new Option(`${arm}, run ${run}: ${outcome}`, id)),
      )
      choice.value = pair[side]?.id ?? ""
    })
    draw()
  }

  taskChoice.addEventListener("change", () => open(taskChoice.value))
  for (const { choice } of sides) choice.addEventListener("change", draw)
  byId("grid").addEventListener("click", ({ target }) => {
    const button = (target as HTMLElement).closest("button")
    const task = button?.closest("tr")?.dataset.task
    if (task === undefined) return
    open(
      task,
      rollouts.find(({ id }) => id === button?.dataset.rollout),
    )
    byId("rollouts").scrollIntoView()
    taskChoice.focus({ preventScroll: true })
  })
  open(taskChoice.value)
}
