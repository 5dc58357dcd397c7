/** A yes or no as people type it. Nothing when the text is neither. */
export const parseSwitch = (text: string | undefined): boolean | undefined => {
  const word = text?.trim() ?? ""
  if (/^(1|true|yes|on)$/i.test(word)) return true
  return /^(0|false|no|off)$/i.test(word) ? false : undefined
}
