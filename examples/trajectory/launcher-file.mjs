// Prints a launcher file for launcher.mjs. None can be shipped, since its paths must be absolute.
import { join } from "node:path"

console.log(`schema_version: 1\nargv: ${JSON.stringify([process.execPath, join(import.meta.dirname, "launcher.mjs")])}`)
