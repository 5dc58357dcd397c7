import { stringify } from "yaml"
import type { ChartFile } from "../contract/Chart.js"

export type WrittenChart = (typeof ChartFile.Encoded)["environment_chart"]

/** A chart and the files that it binds, before they are sealed. */
export interface Draft {
  readonly chart: WrittenChart
  readonly files: ReadonlyArray<readonly [ref: string, content: string | Uint8Array]>
}

export const toYaml = (value: unknown): string => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false })

export const chartRef = (id: string): string => `charts/${id}.yaml`
export const inputRef = (id: string): string => `actors/${id}.md`
export const worldRef = (id: string): string => `worlds/${id}/world.yaml`
