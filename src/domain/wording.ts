export const count = (amount: number, noun: string, plural = `${noun}s`): string =>
  `${amount} ${amount === 1 ? noun : plural}`

/** At most `most` characters, with a mark where text was cut. */
export const clip = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most - 1)}…` : text)

export const percent = (share: number): string => `${Math.round(share * 100)}%`

export const dollars = (amount: number | null): string => (amount === null ? "cost unknown" : `$${amount.toFixed(2)}`)

export const duration = (seconds: number): string => {
  if (seconds < 90) return `${Math.round(seconds)} s`
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`
}

let collator: Intl.Collator | undefined

const isNumber = (text: string) => /^\d{1,15}$/.test(text)

/** Orders "2" before "10". Making a collator is slow, so one is made, and only when numbers do not settle it. */
export const naturally = (left: string, right: string): number =>
  isNumber(left) && isNumber(right)
    ? Number(left) - Number(right)
    : (collator ??= new Intl.Collator("en", { numeric: true })).compare(left, right)
