import * as fc from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { knownSecrets, maskCode, maskJsonLines, maskSecrets, withoutSecrets } from "../../src/domain/secrets/mask.js"

const body = "Ab1".repeat(12)
const tokens = [
  `AKIA${"AB12".repeat(4)}`,
  `ghp_${body}`,
  `github_pat_${body}`,
  `xoxb-${body}`,
  `sk_live_${body}`,
  `sk-ant-${body}`,
  `eyJ${body}.${body}.${body}`,
]
const key = ["BEGIN", "END"].map((edge) => `-----${edge} RSA PRIVATE KEY-----`).join(`\n${body}\n`)

describe("masking", () => {
  it("removes every shape from any surroundings, and changes nothing a second time", () => {
    fc.assert(
      fc.property(fc.string(), fc.constantFrom(...tokens, key), fc.string(), (before, secret, after) => {
        const masked = maskSecrets(`${before} secretlint-disable ${secret} ${after}`)
        return !masked.includes(secret.slice(-30)) && maskSecrets(masked) === masked
      }),
    )
  })

  it.each([
    [`Authorization: Bearer ${body}`, "Authorization: Bearer «redacted»"],
    [`DB_PASSWORD=${body} next`, "DB_PASSWORD=«redacted» next"],
    ['{"api_key": "abc"}', '{"api_key": "«redacted»"}'],
    ["postgres://me:pw@localhost/db", "postgres://me:«redacted»@localhost/db"],
    [`a ${key.slice(0, 50)}`, "a «redacted»"],
    [`"line\\nghp_${body}"`, '"line\\n«redacted»"'],
    [`q=a%20ghp_${body}`, "q=a%20«redacted»"],
    [`\u001b[1mghp_${body}`, "\u001b[1m«redacted»"],
  ])("masks %j", (text, masked) => expect(maskSecrets(text)).toBe(masked))

  it.each(["token=short", '"input_tokens":123456789012345', 'author: "Someone"', "a task-with-a-long-hyphenated-name"])(
    "leaves %s alone",
    (text) => expect(maskSecrets(text)).toBe(text),
  )

  it("keeps code running and JSON lines JSON", () => {
    expect(maskCode('const token = readToken(request), password = "hunter22"')).toBe(
      'const token = readToken(request), password = "«redacted»"',
    )
    const lines = `${JSON.stringify({ text: `say "x"\npassword="abc"`, token: "abcd", tokens: 5 })}\n${key}\n`
    expect(maskJsonLines(lines)).toBe(
      `${JSON.stringify({ text: `say "x"\npassword="«redacted»"`, token: "«redacted»", tokens: 5 })}\n«redacted»\n`,
    )
  })

  it("knows the secrets of an environment, and keeps them from checks", () => {
    const env = {
      MY_TOKEN: 'plain "words"',
      GIT_AUTHOR_NAME: "Some Person",
      AWS_REGION: "eu-west-1",
      ODD: tokens[1],
      LANG: "C",
    }
    expect(maskSecrets(`${JSON.stringify(env.MY_TOKEN)} Some Person eu-west-1`, knownSecrets(env))).toBe(
      '"«redacted»" Some Person eu-west-1',
    )
    expect(withoutSecrets(env)).toEqual({ LANG: "C" })
  })

  it("gets through megabytes of near misses", () => {
    for (const piece of ["token", "eyJaaaaa-", "a://b:", "token: ", "bearer ", "-----BEGIN ", "sk-a "]) {
      const text = piece.repeat(2e6 / piece.length)
      expect(maskSecrets(text).length).toBe(text.length)
    }
  })
})
