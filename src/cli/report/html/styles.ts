export const styles = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --sunken: #f1f3f6; --line: #dce0e6; --ink: #1a1f27; --muted: #59626f;
  --accent: #2457c5; --good: #116b38; --good-wash: #dff3e6; --bad: #b3261e; --bad-wash: #fce8e6;
  --open: #7a5200; --open-wash: #fdf1d3;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0f1217; --card: #181c23; --sunken: #11151b; --line: #2e3540; --ink: #e4e8ee; --muted: #9ca6b4;
    --accent: #86aefc; --good: #6fd698; --good-wash: #153323; --bad: #ff9c93; --bad-wash: #3f1d1b;
    --open: #f0c563; --open-wash: #382c10;
  }
}
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: break-word }
header, main, footer { max-width: 1140px; margin: auto; padding: 0 20px }
header { display: flex; flex-wrap: wrap; gap: 4px 20px; justify-content: space-between; padding-block: 16px }
footer { padding-bottom: 40px; font-size: 13px }
nav { display: flex; flex-wrap: wrap; gap: 0 18px; font-size: 14px }
a { color: var(--accent); text-decoration: none }
a:hover, .task:hover b { text-decoration: underline }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
section { min-width: 0; margin-bottom: 16px; padding: 20px 24px; background: var(--card); border: 1px solid var(--line); border-radius: 10px }
h1 { margin: 10px 0 8px; font-size: 26px; line-height: 1.25 }
h2 { margin: 0; font-size: 17px }
h3 { margin: 24px 0 4px; font-size: 15px }
h4 { margin: 12px 0 6px; color: var(--muted); font-size: 12px; letter-spacing: .05em; text-transform: uppercase }
p, ul { margin: 6px 0 }
ul { padding-left: 20px; max-width: 90ch }
code, pre, summary { font: 12.5px/1.5 ui-monospace, Menlo, Consolas, monospace }
code { padding: 2px 6px; background: var(--sunken); border-radius: 4px }
.muted, dt, .caption { color: var(--muted) }
.caption { margin: 2px 0 12px; font-size: 13.5px }
.good, .pass { --tone: var(--good); --wash: var(--good-wash) }
.bad, .fail { --tone: var(--bad); --wash: var(--bad-wash) }
.open, .invalid, .warning { --tone: var(--open); --wash: var(--open-wash) }
b.pass, b.fail, b.invalid { color: var(--tone) }
.badge { padding: 2px 10px; border-radius: 99px; background: var(--wash); color: var(--tone); font-size: 13px; font-weight: 700; white-space: nowrap }
#verdict { border-top: 4px solid var(--tone) }
#verdict > p > .badge { margin-right: 8px; padding: 4px 12px; font-size: 15px }
.warning { margin: 0 0 12px; padding: 10px 16px; border: 1px solid var(--tone); border-radius: 8px; background: var(--wash) }
.figures { display: flex; flex-wrap: wrap; gap: 12px 40px; margin: 16px 0 0; padding-top: 14px; border-top: 1px solid var(--line) }
.figures dd { font-size: 20px; font-weight: 600 }
.figures code { font-size: 14px; font-weight: 400 }
dl { display: grid; grid-template-columns: auto 1fr; gap: 0 14px; margin: 6px 0; font-size: 13px }
dd { min-width: 0; margin: 0 }
.result { font-size: 17px; font-weight: 600 }
.caption .mark { margin-left: 12px }
#verdict td:first-child { font-weight: 600; white-space: nowrap }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 300px), 1fr)); gap: 0 16px }
.columns h3 { margin-top: 4px }
.chart svg { --plot-background: var(--card); width: 100%; max-width: 620px; margin: auto }
.scroll { max-height: 640px; overflow: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 7px 16px 7px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: baseline }
thead th { position: sticky; top: 0; background: var(--card); color: var(--muted); font-size: 12.5px; font-weight: 600 }
tbody tr:last-child > * { border: 0 }
button { padding: 0; border: 0; background: none; color: inherit; font: inherit; text-align: left; cursor: pointer }
.task { margin-left: 4px }
.task b { color: var(--accent) }
.tally { display: inline-block; min-width: 3.2em }
.mark { display: inline-block; width: 20px; margin: 1px 2px 1px 0; border-radius: 4px; background: var(--wash); color: var(--tone); font-size: 12px; font-weight: 700; line-height: 20px; text-align: center }
button.mark:hover { outline: 1px solid var(--tone) }
label { display: flex; gap: 10px; align-items: baseline; min-width: 0; color: var(--muted); font-size: 13.5px }
select { min-width: 0; padding: 5px 8px; border: 1px solid var(--line); border-radius: 6px; background: var(--card); color: var(--ink); font: inherit }
.pair { display: grid; grid-template: repeat(5, auto) / 1fr 1fr; grid-auto-flow: column; gap: 0 28px; margin-top: 14px; padding-top: 14px; border-top: 1px solid var(--line) }
.pane { display: grid; grid-row: span 4; grid-template: subgrid / minmax(0, 1fr); min-width: 0 }
pre { max-height: 360px; margin: 4px 0; padding: 8px 10px; overflow: auto; border-radius: 6px; background: var(--sunken); white-space: pre-wrap }
.line { display: block }
.added { background: var(--good-wash) }
.removed { background: var(--bad-wash) }
.steps { max-height: 420px; margin: 0; padding-left: 36px; overflow: auto; font-size: 13.5px }
.steps li { padding: 2px 0 }
.steps li::marker { color: var(--muted) }
.message { white-space: pre-wrap }
summary { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; cursor: pointer }
@media (max-width: 700px) {
  section { padding: 16px }
  .pair, .pane { display: block }
  .pane { margin-bottom: 24px }
}
@media print { nav { display: none } .scroll, pre, .steps { max-height: none } }
`
