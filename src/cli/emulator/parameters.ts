import { amount, argument, parallel, text, whole, words } from "../framework/flags.js"

export const spec = argument("spec", "emulator-spec.yaml, its folder, or the id of a private atlas")

export const spending = {
  parallel,
  maxRuns: whole("max-runs", "The most runs to spend"),
  budgetUsd: amount("budget-usd", "The most dollars to spend"),
}

export const selection = {
  candidate: text("candidate", "Run this candidate instead of the baseline"),
  charts: words("charts", "Only these charts"),
}
