import type { JevSettings } from "../settings/jev.js"
import type { Inquiry } from "./wire.js"

const CHARACTERS_PER_TOKEN = 4

/** Why this batch must not start. A batch is never trimmed to fit, since a count would then be a sample. */
export const overBudget = (budget: JevSettings["budget"], inquiries: ReadonlyArray<Inquiry>): string | undefined => {
  if (inquiries.length > budget.max_requests_per_cycle)
    return `refused to start — ${inquiries.length} requests are over max_requests_per_cycle (${budget.max_requests_per_cycle})`
  const characters = inquiries.reduce((sum, inquiry) => sum + JSON.stringify(inquiry).length, 0)
  const millions = characters / CHARACTERS_PER_TOKEN / 1e6
  return millions > budget.max_input_mtok_per_cycle
    ? `refused to start — ${millions.toPrecision(3)} million input tokens are over max_input_mtok_per_cycle (${budget.max_input_mtok_per_cycle})`
    : undefined
}
