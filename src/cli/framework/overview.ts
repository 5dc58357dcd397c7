import type { Listing } from "./Listing.js"

export const columns = (
  rows: ReadonlyArray<readonly [string, string]>,
  width = Math.max(...rows.map(([left]) => left.length)),
): string => rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`.trimEnd()).join("\n")

export const groupOf = (listing: Listing): string => listing.name.split(" ")[0] ?? ""

/** One row for each first word; a group's row lists its subcommands. */
const rowsOf = (listings: ReadonlyArray<Listing>) =>
  [...new Set(listings.map(groupOf))].map((group) => {
    const members = listings.filter((listing) => groupOf(listing) === group)
    const own = members.find((listing) => listing.name === group)
    return [group, own?.summary ?? members.map(({ name }) => name.slice(group.length + 1)).join(" | ")] as const
  })

export const overview = (sections: Readonly<Record<string, ReadonlyArray<Listing>>>): string =>
  [
    "cortex: does this change to my coding agent's set-up help on my repository?",
    "Usage: cortex <command> [options]",
    ...Object.entries(sections).map(([heading, listings]) => `${heading}\n${columns(rowsOf(listings), 11)}`),
    "Every command takes --json and --help.",
    "Example: cortex evaluate verify-before-done",
  ].join("\n\n")

export const groupOverview = (group: string, members: ReadonlyArray<Listing>): string =>
  [
    `Usage: cortex ${group} <command> [options]`,
    columns(members.map(({ name, summary }) => [name, summary])),
    `Example: cortex ${members[0]?.name} --help`,
  ].join("\n\n")
