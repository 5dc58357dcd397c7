// Bundles the executable: a small entry that prints help, and a program whose modules are evaluated on first use.
import { build } from "esbuild"
import { createHash } from "node:crypto"
import { readFileSync, rmSync } from "node:fs"

const forNode = { bundle: true, minify: true, platform: "node", target: "node20", logLevel: "warning" }

rmSync("dist/cli", { recursive: true, force: true })
await build({
  ...forNode,
  entryPoints: ["src/cli/program.ts"],
  outfile: "dist/cli/program.cjs",
  // V8's code cache takes scripts, not modules, and a cached script cannot call import().
  format: "cjs",
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "__filename" },
  external: ["fs-native-extensions", "bullmq", "ioredis"],
})

/** The entry reads the catalogue's names and summaries, and never loads a command from it. */
const withoutCommands = {
  name: "without-commands",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\./ }, ({ kind }) => (kind === "dynamic-import" ? { external: true } : undefined)),
}
const digest = createHash("sha256").update(readFileSync("dist/cli/program.cjs")).digest("hex")
await build({
  ...forNode,
  entryPoints: ["src/cli/main.ts"],
  outfile: "dist/cli/cortex.js",
  format: "esm",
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
