// Every question that Cortex can ask. docs/jev.md quotes them, and a test keeps the two alike.
import type { Questions } from "./wire.js"

export const doctorQuestions = {
  greeting: { type: "noul", instructions: "Is this text a greeting?" },
} as const satisfies Questions

export const scopeQuestions = {
  relevant: {
    type: "noul",
    instructions:
      "Is the task about the subject of the guidance, so that following it could change a correct solution?",
  },
} as const satisfies Questions

export const skillScopeQuestions = {
  ...scopeQuestions,
  invoked: {
    type: "noul",
    instructions: "Seeing only the description of the guidance, would an agent doing this task choose to open it?",
  },
} as const satisfies Questions

export const tierQuestions = {
  layer: {
    type: "choice",
    instructions: "Where does the remedy for this recurring problem of a coding agent belong?",
    criteria: {
      rule: "A short, hard rule for one area whose existing files the fixes edit.",
      gated: "A procedure for one area in which the fixes only create files.",
      always: "A moment in the work, such as before reporting, that is tied to no area.",
      instructions: "A fact that the agent gets wrong during unrelated work.",
      permission: "A command that the user always approves.",
      hook: "A step that must run every time and needs no judgement.",
      tool: "A capability that the agent lacks altogether.",
    },
  },
} as const satisfies Questions

export const harvestQuestions = {
  fixed: { type: "noul", instructions: "Did something go from broken to working in this session?" },
  corrected: { type: "noul", instructions: "Did the user correct the agent in this session, even once?" },
} as const satisfies Questions

export const doubtQuestions = {
  doubt: {
    type: "score",
    instructions: "How likely is it that removing this guidance from a coding agent costs nothing?",
    criteria: [
      "Removing it would surely hurt.",
      "Removing it would probably hurt.",
      "It could go either way.",
      "Removing it would probably cost nothing.",
      "Removing it would surely cost nothing.",
    ],
  },
} as const satisfies Questions

export interface Theme {
  readonly name: string
  readonly description: string
}

export const themeQuestions = (themes: ReadonlyArray<Theme>) =>
  ({
    theme: {
      type: "choice",
      instructions: "Which recurring mistake of a coding agent does this text show?",
      criteria: {
        ...Object.fromEntries(themes.map(({ description, name }) => [name, description.slice(0, 300)])),
        new: "A mistake or a correction that fits no other label.",
        none: "No mistake and no correction.",
      },
    },
  }) as const satisfies Questions
