import { defineConfig } from "vitest/config"

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    // Generous on purpose: speed is measured by the benchmarks, never by a test's clock.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
})
