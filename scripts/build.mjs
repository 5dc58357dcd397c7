// Bundles the executable: a small entry that prints help, and programs whose modules are evaluated on first use.
import { build } from "esbuild"
import { createHash } from "node:crypto"
import { mkdirSync, rmSync, writeFileSync } from "node:fs"

const forNode = { bundle: true, minify: true, platform: "node", target: "node20", logLevel: "warning" }

rmSync("dist/cli", { recursive: true, force: true })
const { outputFiles: programs } = await build({
  ...forNode,
  entryPoints: ["src/cli/programs/*.ts"],
  outdir: "dist/cli",
  write: false,
  // V8's code cache takes scripts, not modules, and a cached script cannot call import().
  format: "cjs",
  supported: { "dynamic-import": false },
  banner: { js: "(function(module,require,__filename,__manifest){" },
  footer: { js: "})" },
  // The package finds itself by name, which only works from beside its own package.json.
  define: { "import.meta.url": "__manifest" },
  external: ["fs-native-extensions", "bullmq", "ioredis"],
})

/** esbuild leaves wide characters in regular expressions and tagged templates. One would double the source in memory. */
const inAscii = (code) =>
  code.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)

mkdirSync("dist/cli", { recursive: true })
writeFileSync("dist/cli/package.json", '{ "type": "commonjs" }\n')
for (const { path, text } of programs) writeFileSync(path, inAscii(text))

/** The entry reads the catalogue's names and summaries, and never loads a command from it. */
const withoutCommands = {
  name: "without-commands",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\./ }, ({ kind }) => (kind === "dynamic-import" ? { external: true } : undefined)),
}
const digest = createHash("sha256")
  .update(programs.map(({ text }) => text).join())
  .digest("hex")
await build({
  ...forNode,
  entryPoints: ["src/cli/main.ts"],
  outfile: "dist/cli/cortex.js",
  format: "cjs",
  define: { BUNDLE_DIGEST: JSON.stringify(digest) },
  plugins: [withoutCommands],
})
await build({
  entryPoints: ["src/domain/sequential/index.ts"],
  outfile: "dist/policies.js",
  bundle: true,
  format: "esm",
})
// Exported Harbor tasks carry this one file, to grade a report without Cortex.
await build({
  ...forNode,
  entryPoints: ["src/cli/tasks/grader.ts"],
  outfile: "dist/cli/grader.mjs",
  format: "esm",
})
