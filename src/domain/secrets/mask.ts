// Every pattern starts at a word's edge or at a literal and never backtracks over its own run, so masking is linear.

export const REDACTED = "«redacted»"

type Variables = Readonly<Record<string, string | undefined>>

// A letter or digit before a token may be the end of an escape: JSON's, a URL's or a terminal's.
const WORD_EDGE = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|%[0-9A-F]{2}|\[[\d;]{0,12}m))`

const TOKEN = new RegExp(
  `(?=[Aegnrswx])${WORD_EDGE}(?:${[
    "(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}",
    "gh[pousr]_[A-Za-z0-9]{20}[A-Za-z0-9]*",
    "(?:github_pat_|glpat-)[\\w-]{20}[\\w-]*",
    "npm_[A-Za-z0-9]{36}",
    "AIza[\\w-]{35}",
    "(?:xox[abeprs]|xapp)-[\\w-]{10}[\\w-]*",
    "(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10}[A-Za-z0-9]*",
    "sk-[\\w-]{16}[\\w-]*",
    "(?<![_-])eyJ[\\w-]{5}[\\w-]*\\.[\\w-]{5}[\\w-]*\\.[\\w-]*",
  ].join("|")})`,
  "g",
)

const KEY_START = /-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----/g
const KEY_END = /-----END [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----/g
const BEARER = /\b(bearer[ \t]{1,8}|authorization["']?:[ \t]{0,8}["']?basic[ \t]{1,8})[\w.~+/=-]{12}[\w.~+/=-]*/gi
const URL_PASSWORD = /(:\/\/[^\s:/@"'<>]{0,256}:)[^\s/@"'<>]{1,256}(?=@)/g

// "tokens" and "author" are ordinary words in transcripts and code.
const SECRET_WORD =
  "(?:token(?!s|iz)|secret|passw(?:or)?d|passphrase|(?:api|private|access)[_-]?key|credential|cookie|auth(?!or(?!iz)))"
const ASSIGNMENT = new RegExp(
  `(${SECRET_WORD}[\\w-]{0,40}["']?[ \\t]{0,16}(?::=|=>|[=:])[ \\t]{0,16})` +
    `(?:"[^"\\r\\n]{3,4096}"|'[^'\\r\\n]{3,4096}'|[^\\s"',;]{12}[^\\s"',;]*)`,
  "gi",
)

/** A key whose end was cut off is masked to the end of the text. */
const maskPrivateKeys = (text: string): string => {
  let masked = ""
  let position = 0
  for (const { index } of text.matchAll(KEY_START)) {
    if (index < position) continue
    masked += text.slice(position, index) + REDACTED
    KEY_END.lastIndex = index
    position = KEY_END.test(text) ? KEY_END.lastIndex : text.length
  }
  return masked + text.slice(position)
}

const maskAssignment = (match: string, name: string): string => {
  const quote = /["']/.exec(match.charAt(name.length))?.[0] ?? ""
  return `${name}${quote}${REDACTED}${quote}`
}

export const maskKnown = (text: string, known: ReadonlyArray<string>): string =>
  known.reduce((rest, secret) => (secret === "" ? rest : rest.replaceAll(secret, REDACTED)), text)

const maskShapes = (text: string, known: ReadonlyArray<string>): string =>
  maskPrivateKeys(maskKnown(text, known))
    .replace(TOKEN, REDACTED)
    .replace(BEARER, `$1${REDACTED}`)
    .replace(URL_PASSWORD, `$1${REDACTED}`)

/** Replaces the `known` values and all that has a secret's shape. Nothing in the text can switch it off. */
export const maskSecrets = (text: string, known: ReadonlyArray<string> = []): string =>
  maskShapes(text, known).replace(ASSIGNMENT, maskAssignment)

/** For code that must still run, where `token = readToken(request)` is no secret: an assigned value must hold a digit. */
export const maskCode = (text: string, known: ReadonlyArray<string> = []): string =>
  maskShapes(text, known).replace(ASSIGNMENT, (match, name: string) => {
    const value = match.slice(name.length)
    const isLiteral = /^["']/.test(value) ? !/\s/.test(value) : /^[\w+/=-]+$/.test(value)
    return isLiteral && /\d/.test(value) && /[a-z]/i.test(value) ? maskAssignment(match, name) : match
  })

const looksSecret = (text: string): boolean => maskSecrets(text) !== text

const SECRET_NAME = /TOKEN|SECRET|PASSWORD|PASSWD|API_KEY|PRIVATE_KEY|ACCESS_KEY|CREDENTIAL|COOKIE|AUTH/i
const VENDOR_NAME = /^(AWS|GH|GITHUB|OPENAI|ANTHROPIC|STRIPE|SLACK)_/i

/** Whether a variable of this name must be kept from checks. */
export const isSensitiveName = (name: string): boolean => SECRET_NAME.test(name) || VENDOR_NAME.test(name)

/** The variables whose name is not sensitive and whose value does not look secret. */
export const withoutSecrets = (env: Variables): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined || isSensitiveName(name) || looksSecret(value) ? [] : [[name, value]],
    ),
  )

const holdsSecret = (name: string, value: string): boolean =>
  value.length >= 8 &&
  (SECRET_NAME.test(name.replace(/AUTHOR(?!IZ)|TOKENS/gi, "")) || /(_KEY|_PAT|_PASS|_HEADERS)$/i.test(name)) &&
  !/_(FILE|PATH|DIR|SOCK|URL)$/i.test(name)

/** The secret values in an environment, longest first, also as JSON spells them: the `known` of the functions here. */
export const knownSecrets = (env: Variables): ReadonlyArray<string> =>
  [
    ...new Set(
      Object.entries(env).flatMap(([name, value = ""]) =>
        holdsSecret(name, value) ? [value, JSON.stringify(value).slice(1, -1)] : [],
      ),
    ),
  ].toSorted((left, right) => right.length - left.length)

const SECRET_FIELD = new RegExp(`${SECRET_WORD}$`, "i")

/** Masks every string in a JSON value and keeps its structure. */
export const maskValue = <A>(value: A, known: ReadonlyArray<string> = []): A => {
  const text = JSON.stringify(value, (field, inner: unknown) => {
    if (typeof inner !== "string") return inner
    return inner.length >= 3 && SECRET_FIELD.test(field) ? REDACTED : maskSecrets(inner, known)
  })
  return text === undefined ? value : (JSON.parse(text) as A)
}

/** Masks JSON lines so that each stays JSON, and secrets behind its escapes are found. Other lines are plain text. */
export const maskJsonLines = (text: string, known: ReadonlyArray<string> = []): string => {
  const parts: Array<string> = []
  let plain: Array<string> = []
  const flush = () => {
    if (plain.length > 0) parts.push(maskSecrets(plain.join("\n"), known))
    plain = []
  }
  for (const line of text.split("\n")) {
    const masked = line.startsWith("{") ? maskRecord(line, known) : undefined
    if (masked === undefined) plain.push(line)
    else {
      flush()
      parts.push(masked)
    }
  }
  flush()
  return parts.join("\n")
}

const maskRecord = (line: string, known: ReadonlyArray<string>): string | undefined => {
  try {
    // Field names can be secrets too.
    return JSON.stringify(maskValue<unknown>(JSON.parse(line), known)).replace(TOKEN, REDACTED)
  } catch {
    return undefined
  }
}
