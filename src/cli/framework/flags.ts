import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"

export const toggle = (name: string, description: string) =>
  Options.boolean(name).pipe(Options.withDescription(description))

const optional = <A>(option: Options.Options<A>, description: string) =>
  option.pipe(Options.withDescription(description), Options.optional, Options.map(Option.getOrUndefined))

export const text = (name: string, description: string) => optional(Options.text(name), description)

export const requiredText = (name: string, description: string) =>
  Options.text(name).pipe(Options.withDescription(description))

export const choice = <const A extends string>(name: string, choices: ReadonlyArray<A>, description: string) =>
  optional(Options.choice(name, choices) as Options.Options<A>, description)

const numeric = (name: string, placeholder: string, expected: string, fits: (value: number) => boolean) => {
  const message = () => ({ message: `--${name} takes ${expected}.`, override: true })
  const Valid = Schema.NumberFromString.annotations({ message }).pipe(Schema.filter(fits, { message }))
  return Options.text(name).pipe(Options.withPseudoName(placeholder), Options.withSchema(Valid))
}

/** A whole number from 1. */
export const whole = (name: string, description: string) =>
  optional(
    numeric(name, "n", "a whole number from 1", (value) => Number.isSafeInteger(value) && value >= 1),
    description,
  )

/** A number above 0. */
export const amount = (name: string, description: string) =>
  optional(
    numeric(name, "amount", "a number above 0", (value) => Number.isFinite(value) && value > 0),
    description,
  )

/** Words apart by spaces or commas, as in `--tasks "01 02"`. */
export const words = (name: string, description: string) =>
  optional(
    Options.text(name).pipe(
      Options.withPseudoName("list"),
      Options.map((list) => list.split(/[\s,]+/).filter(Boolean)),
    ),
    description,
  )

export const parallel = optional(
  Options.text("parallel").pipe(
    Options.withPseudoName("auto|n"),
    Options.withSchema(
      Schema.String.pipe(
        Schema.pattern(/^(auto|[1-9]|[1-5]\d|6[0-4])$/, {
          message: () => '--parallel takes "auto" or a number from 1 to 64.',
        }),
      ),
    ),
    Options.map((value) => (value === "auto" ? ("auto" as const) : Number(value))),
  ),
  "How many to run at once",
)

export const argument = (name: string, description: string) =>
  Args.text({ name }).pipe(Args.withDescription(description))

export const optionalArgument = (name: string, description: string) =>
  argument(name, description).pipe(Args.optional, Args.map(Option.getOrUndefined))
