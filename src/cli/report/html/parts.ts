import { toneOf } from "../../../domain/report/verdicts.js"
import { type Content, markup } from "../markup.js"

const signs = { good: "✓", bad: "✕", open: "?" }

export const badge = (verdict: string) =>
  markup`<span class="badge ${toneOf(verdict)}"><span aria-hidden="true">${signs[toneOf(verdict)]}</span> ${verdict.replaceAll("_", " ")}</span>`

export const section = (id: string, heading: string, caption: Content, body: Content) =>
  markup`<section id="${id}"><h2>${heading}</h2><p class="caption">${caption}</p>${body}</section>`

export const tableAround = (label: string, head: ReadonlyArray<string>, rows: Content) =>
  markup`<div class="scroll" role="region" aria-label="${label}" tabindex="0"><table><thead><tr>${head.map((name) => markup`<th scope="col">${name}</th>`)}</tr></thead><tbody>${rows}</tbody></table></div>`

export const tableOf = (label: string, head: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<Content>>) =>
  rows.length > 0 &&
  tableAround(
    label,
    head,
    rows.map((cells) => markup`<tr>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`),
  )

export const terms = (pairs: ReadonlyArray<readonly [string, Content]>) =>
  pairs.map(([name, value]) => markup`<dt>${name}</dt><dd>${value}</dd>`)
