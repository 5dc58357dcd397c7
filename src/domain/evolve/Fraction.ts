/** An exact rational. Pass rates in floating point would put 0.8 - 0.6 past a tolerance of 0.2. */
export interface Fraction {
  readonly top: bigint
  readonly bottom: bigint
}

const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? (a < 0n ? -a : a) : gcd(b, a % b))

const reduced = (top: bigint, bottom: bigint): Fraction => {
  const common = gcd(top, bottom)
  return { top: top / common, bottom: bottom / common }
}

export const ratio = (top: number, bottom = 1): Fraction => reduced(BigInt(top), BigInt(bottom))

/** A setting as it was typed, to nine decimals. */
export const decimal = (value: number): Fraction => ratio(Math.round(value * 1e9), 1e9)

export const zero = ratio(0)

export const plus = (a: Fraction, b: Fraction): Fraction =>
  reduced(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom)

export const times = (a: Fraction, factor: number): Fraction => reduced(a.top * BigInt(factor), a.bottom)

export const minus = (a: Fraction, b: Fraction): Fraction => plus(a, times(b, -1))

export const sum = (values: ReadonlyArray<Fraction>): Fraction => values.reduce(plus, zero)

export const exceeds = (a: Fraction, b: Fraction): boolean => a.top * b.bottom > b.top * a.bottom

export const toNumber = ({ top, bottom }: Fraction): number => Number(top) / Number(bottom)
