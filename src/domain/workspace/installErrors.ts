/** What package managers print after the cause of a failure, whatever it was. The log that npm names is thrown away. */
const advice = [
  /^npm (warn|notice)\b/i,
  /^npm (error|ERR!)( \d+)?$/,
  /^npm (error|ERR!) +(\d+ )?(A complete log|Note that you can also|tarball, folder|\/\S*_logs\/)/,
  /^(note: This (error originates|is an issue)|hint: See above|╰─> See above|│ exit code:|\[end of output\])/,
  /^(error: subprocess-exited-with-error|× .* did not run successfully\.)$/,
  /^info Visit https:\/\/yarnpkg/,
]

/** An install's output without the advice, so that its last lines are the cause. */
export const withoutAdvice = (output: string): string =>
  output
    .split("\n")
    .filter((line) => line.trim() !== "" && !advice.some((pattern) => pattern.test(line.trim())))
    .join("\n")
