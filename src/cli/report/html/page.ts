import { createHash } from "node:crypto"
import { basename } from "node:path"
import { abridge } from "../../../domain/grading/evidence.js"
import { explain } from "../../../domain/report/Details.js"
import type { Experiment } from "../../../domain/report/Experiment.js"
import type { DetailsById, Report } from "../../../domain/report/Report.js"
import { inert } from "../../framework/text.js"
import { Markup, markup } from "../markup.js"
import { dayOf, loadedText, usageText } from "../phrases.js"
import { drillDown, type PageData } from "./drillDown.js"
import {
  courseSection,
  effectSection,
  gridSection,
  loadingSection,
  rolloutsSection,
  verdictSection,
} from "./experimentSections.js"
import { historySection } from "./historySection.js"
import { terms } from "./parts.js"
import { styles } from "./styles.js"

const LONGEST_CLAIM = 600

const script = `(${drillDown.toString()})()`

/** A second line of defence: the page may fetch nothing, and run no script but its own. */
const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; script-src 'sha256-${createHash("sha256").update(script).digest("base64")}'`

const dataOf = ({ arms, rollouts }: Experiment, details: DetailsById): Markup => {
  const data: PageData = {
    baseline: arms[0],
    rollouts: rollouts.map((rollout) => {
      const { arm, claim, id, outcome, run, task } = rollout
      const facts = {
        Claimed: abridge(claim ?? "", LONGEST_CLAIM),
        Loaded: loadedText(rollout),
        Used: usageText(rollout),
        Rollout: id,
      }
      const why = outcome === "pass" ? "" : explain(rollout, details.get(id))
      return {
        id,
        task,
        arm,
        run,
        outcome,
        why,
        facts: Object.entries(facts).filter(([, value]) => value !== ""),
        details: details.get(id),
      }
    }),
  }
  const json = JSON.stringify(data, (_, value: unknown) => (typeof value === "string" ? inert(value) : value))
  // Without a "<", nothing in it can end the script element.
  return new Markup(json.replaceAll("<", "\\u003c"))
}

/** One page that needs no other file and no network. */
export const htmlReport = ({ course, experiment, history }: Report, details: DetailsById): string => {
  const { conditions, file, kind, rollouts, started, title, verdict, warnings } = experiment
  const ran = rollouts.length > 0
  const links = {
    ...(ran && { grid: "Tasks", loading: "Loading", rollouts: "Rollouts" }),
    ...(history && { history: "Over time" }),
  }
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${verdict}: ${title} · Cortex</title>
<link rel="icon" href="data:,">
<style>${new Markup(styles)}</style>
</head>
<body>
<header>
<span><b>Cortex</b> <span class="muted">· ${kind} · ${dayOf(started)}</span></span>
<nav>${Object.entries(links).map(([id, name]) => markup`<a href="#${id}">${name}</a>`)}</nav>
</header>
<main>
${warnings.map((warning) => markup`<p class="warning" role="note"><b>Warning.</b> ${warning}</p>`)}
${verdictSection(experiment)}
<div class="columns">${effectSection(experiment)}${courseSection(course)}</div>
${ran && [gridSection(experiment), loadingSection(experiment), rolloutsSection(experiment)]}
${history && historySection(history)}
</main>
<footer><dl>${terms([["Log", basename(file)], ...Object.entries(conditions)])}</dl></footer>
${ran && markup`<script type="application/json" id="data">${dataOf(experiment, details)}</script>\n<script>${new Markup(script)}</script>`}
</body>
</html>
`.source
}
