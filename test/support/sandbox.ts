// A scratch machine for end-to-end tests: its own HOME, git configuration and sandbox root.
import { execFileSync, spawn } from "node:child_process"
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join, resolve } from "node:path"
import { onTestFinished } from "vitest"
import { stringify } from "yaml"

export const packageRoot = resolve(import.meta.dirname, "../..")
export const executable = join(packageRoot, "dist/cli/cortex.js")

export const writeFiles = (folder, files) => {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), content)
    if (String(content).startsWith("#!")) chmodSync(join(folder, path), 0o755)
  }
}

/** A folder that is removed when the test ends. */
export const scratchFolder = () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "cortex-test-")))
  onTestFinished(
    () => void execFileSync("sh", ["-c", 'chmod -R u+rwX "$1"; rm -rf "$1"', "sh", folder], { stdio: "ignore" }),
  )
  return folder
}

/** An empty git repository with the built `cortex` at hand. Programs written to `bin` come first on PATH. */
export const sandbox = ({ name = "repo", env: extra = {} } = {}) => {
  const folder = scratchFolder()
  const [root, home, bin] = [name, "home", "bin"].map((part) => join(folder, part))
  for (const path of [root, home, bin]) mkdirSync(path, { recursive: true })
  writeFiles(home, { ".gitconfig": "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n" })
  const env = {
    PATH: [bin, dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
    HOME: home,
    GIT_CONFIG_NOSYSTEM: "1",
    ...extra,
  }
  const git = (...args) => execFileSync("git", args, { cwd: root, env, encoding: "utf8" }).trim()
  const write = (files) => writeFiles(root, files)

  const launch = (args, options = {}) => {
    const child = spawn(process.execPath, [executable, ...args], {
      cwd: options.cwd ?? root,
      env: { ...env, ...options.env },
    })
    const output = { stdout: "", stderr: "" }
    for (const stream of ["stdout", "stderr"])
      child[stream].setEncoding("utf8").on("data", (chunk) => (output[stream] += chunk))
    child.stdin.on("error", () => {}).end(options.stdin)
    const ended = new Promise((done) => child.on("close", (code) => done({ code, ...output })))
    return { child, output, ended }
  }

  git("init", "-q")
  return {
    folder,
    root,
    home,
    bin,
    env,
    git,
    write,
    launch,
    read: (path) => readFileSync(resolve(root, path), "utf8"),
    exists: (path) => existsSync(resolve(root, path)),
    /** Writes the files, commits everything, and gives the commit's id. */
    commit: (files = {}, message = "change") => {
      write(files)
      git("add", "-A")
      git("commit", "-q", "--allow-empty", "-m", message)
      return git("rev-parse", "HEAD")
    },
    configure: (settings = {}) =>
      write({
        ".evolve/config.yaml": stringify({
          ...settings,
          environment: { sandbox_root: join(folder, "sandboxes"), ...settings.environment },
        }),
      }),
    cortex: (...args) => launch(args).ended,
    /** The command's `--json` value. */
    json: async (...args) => JSON.parse((await launch([...args, "--json"]).ended).stdout),
  }
}
