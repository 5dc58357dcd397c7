import { lines, table } from "../framework/text.js"

export const settingsTable = ({
  settings,
  warnings,
}: {
  readonly settings: ReadonlyArray<{ readonly key: string; readonly source: string; readonly value: unknown }>
  readonly warnings: ReadonlyArray<string>
}): string =>
  lines(
    table([
      ["SETTING", "FROM", "VALUE"],
      ...settings.map(({ key, source, value }) => [key, source, JSON.stringify(value)]),
    ]),
    ...warnings.map((warning) => `warning: ${warning}`),
  )
