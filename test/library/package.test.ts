// A separate Effect project that has only the packed files and their declared dependencies.
import { execFile } from "node:child_process"
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { promisify } from "node:util"
import { expect, it } from "vitest"
import { packageRoot, sandbox, writeFiles } from "../support/sandbox.js"

it("the packed package type-checks in another project, imports without effect, and runs the examples", async () => {
  const { folder, env } = sandbox()
  const host = join(folder, "host")
  const run = async (cwd, program, ...args) =>
    (
      await promisify(execFile)(program, args, { cwd, env }).catch((error) =>
        Promise.reject(new Error(error.stdout + error.stderr)),
      )
    ).stdout
  const installed = join(host, "node_modules/cortex-evolve")
  mkdirSync(installed, { recursive: true })
  // npm would rebuild dist/ while other tests use it, so the files that it packs are copied instead.
  const { files, dependencies, peerDependencies, peerDependenciesMeta } = JSON.parse(
    readFileSync(join(packageRoot, "package.json"), "utf8"),
  )
  const isPacked = (path) => !/\/\.(gitignore|npmignore|npmrc)$/.test(path)
  for (const path of ["package.json", ...files])
    cpSync(join(packageRoot, path), join(installed, path), { recursive: true, filter: isPacked })
  for (const name of [...Object.keys({ ...dependencies, ...peerDependencies }), "@types/node"].filter(
    (name) => !peerDependenciesMeta[name],
  )) {
    mkdirSync(dirname(join(host, "node_modules", name)), { recursive: true })
    symlinkSync(join(packageRoot, "node_modules", name), join(host, "node_modules", name))
  }
  cpSync(join(packageRoot, "examples/library"), host, { recursive: true })
  const compilerOptions = { strict: true, module: "NodeNext", target: "ES2022", types: ["node"], skipLibCheck: true }
  writeFiles(host, {
    "package.json": '{"type":"module"}',
    "tsconfig.json": JSON.stringify({ compilerOptions, include: ["*.ts"] }),
  })
  await run(host, join(packageRoot, "node_modules/.bin/tsc"))

  // Node's permission model refuses any write, child process or addon.
  const permission = process.allowedNodeEnvironmentFlags.has("--permission")
    ? "--permission"
    : "--experimental-permission"
  const sealed = (...args) => run(host, "node", permission, "--allow-fs-read=*", ...args)
  const imports = ["", "/layers", "/domain", "/testing"]
    .map((entry) => `await import("cortex-evolve${entry}")`)
    .join(";")
  expect(await sealed("--input-type=module", "-e", `${imports}; console.log(process.listenerCount("SIGINT"))`)).toBe(
    "0\n",
  )
  const [first, second] = await Promise.all([sealed("deterministic.js"), sealed("deterministic.js")])
  expect(first).toBe(second)
  expect(JSON.parse(first).elapsed_secs).toBeGreaterThan(240)

  const cortex = (cwd, ...args) => run(cwd, "node", join(installed, "dist/cli/cortex.js"), ...args)
  for (const manifest of ["scenario.yaml", "agent-scenario.yaml"])
    await cortex(join(installed, "examples/trajectory"), "trajectory", "validate", "--manifest", manifest)
  await cortex(join(installed, "examples/atlas"), "emulator", "validate", "emulator-spec.yaml")

  await cortex(folder, "demo", "--keep", "shop")
  const shop = join(folder, "shop")
  expect(await run(shop, "node", join(host, "evaluate.js"), "round-everything")).toBe("KILL\n")
  expect(await run(shop, "node", join(host, "custom-agent.js"), "whole-cents")).toBe("KEEP\n")
})
