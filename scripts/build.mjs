// Bundles the executable. Each command is its own chunk, so start-up pays only for the one that runs.
import { build } from "esbuild"
import { rmSync } from "node:fs"

rmSync("dist/cli", { recursive: true, force: true })
await build({
  entryPoints: { cortex: "src/cli/main.ts" },
  outdir: "dist/cli",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["fs-native-extensions", "bullmq", "ioredis"],
  // Bundled CommonJS libraries call `require` for Node's own modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url),__filename=import.meta.filename;',
  },
  logLevel: "warning",
})
await build({
  entryPoints: ["src/domain/sequential/index.ts"],
  outfile: "dist/policies.js",
  bundle: true,
  format: "esm",
})
// Exported Harbor tasks carry this one file, to grade a report without Cortex.
await build({
  entryPoints: ["src/cli/tasks/grader.ts"],
  outfile: "dist/cli/grader.mjs",
  bundle: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
})
