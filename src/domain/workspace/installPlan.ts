import { basename } from "node:path"
import canonicalize from "canonicalize"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Toml from "smol-toml"
import { fingerprintOf, sha256 } from "../files/digest.js"
import { parseRecord } from "../files/jsonLines.js"

/** How a starting tree gets its dependencies. */
export interface InstallPlan {
  /** A shell command. */
  readonly script: string
  /** Equal for two commits that can share one install. Null when the install may depend on any file. */
  readonly sharedAs: string | null
}

/** Where a package manager is installed at the version that the lockfile needs: out of every test runner's sight. */
export const TOOLS = ".git/tools"

/** The folders of a workspace that come first on its PATH. */
export const toolFolders = ["node_modules/.bin", `${TOOLS}/node_modules/.bin`, ".venv/bin", "venv/bin"]

/** Keeps each package manager's files in the workspace. Hard links would tie a snapshot to the user's own cache. */
export const toolVariables = (root: string) => ({
  YARN_ENABLE_GLOBAL_CACHE: "false",
  COREPACK_ENABLE_AUTO_PIN: "0",
  UV_LINK_MODE: "copy",
  GOCACHE: `${root}/${TOOLS}/go/build`,
  GOMODCACHE: `${root}/${TOOLS}/go/mod`,
})

/** Names of the folders and files that package managers fill. */
export const dependencyNames = ["node_modules", ".venv", "*.egg-info", ".pnp.*"]

/** What a plain install leaves, which does not depend on the commit's source. */
export const isDependency = (path: string): boolean =>
  /(^|\/)(node_modules|\.venv|[^/]+\.egg-info|\.pnp\.[^/]+|\.yarn|\.husky|__pycache__|\.git)(\/|$)/.test(path)

export const shapesInstall = (path: string): boolean =>
  /^(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|uv\.(lock|toml)|pyproject\.toml|setup\.(py|cfg)|\.python-version|go\.(mod|sum))$/.test(
    basename(path),
  ) || /^([\w.-]*requirements[\w.-]*(\/[^/]+)?\.(txt|in)|constraints\.txt|(\.yarn\/)?patches\/.*)$/.test(path)

/** The text of each file that `shapesInstall`. */
type Files = ReadonlyMap<string, string>

const firstThatWorks = (...commands: ReadonlyArray<string>) => commands.map((command) => `{ ${command}; }`).join(" || ")

const npmFlags = "--no-audit --no-fund --prefer-offline"
const withTool = (tool: string, install: string) =>
  `npm install --prefix ${TOOLS} --no-save --no-package-lock ${npmFlags} ${tool} && { ${install}; }`

/** Early releases of pnpm 7 and 8 cannot download under Node 20, so a pin below 9 gives only its major version. */
const pnpmVersion = (lockfile: string, pin: string | undefined): string => {
  const major = parseInt(pin ?? "", 10)
  if (pin !== undefined) return major >= 9 ? pin : String(Math.max(7, major))
  const format = Number(/^lockfileVersion: *['"]?(\d+)/m.exec(lockfile)?.[1] ?? 9)
  return format <= 5 ? "7" : format === 6 ? "8" : "9"
}

const nodeInstall = (files: Files): string | undefined => {
  const manifest = parseRecord(files.get("package.json") ?? "")
  // npm says best what is wrong with a manifest.
  if (manifest === undefined) return files.has("package.json") ? `npm install ${npmFlags}` : undefined
  const [, manager, pin] = /^(npm|pnpm|yarn)@(\d+\.\d+\.\d+)/.exec(String(manifest.packageManager)) ?? []
  const uses = (name: string, lockfile: string) => (manager === undefined ? files.has(lockfile) : manager === name)
  // Old commits often have a lockfile that lags behind, or an install script that no longer works.
  const leniently = (strict: string, loose: string) => firstThatWorks(strict, loose, `${loose} --ignore-scripts`)

  if (uses("pnpm", "pnpm-lock.yaml")) {
    const install = "pnpm install --prefer-offline --config.engine-strict=false"
    const version = pnpmVersion(files.get("pnpm-lock.yaml") ?? "", pin)
    return withTool(`pnpm@${version}`, leniently(`${install} --frozen-lockfile`, `${install} --no-frozen-lockfile`))
  }
  if (uses("yarn", "yarn.lock")) {
    const modern = pin === undefined ? /^__metadata:/m.test(files.get("yarn.lock") ?? "") : !pin.startsWith("1.")
    const classic = "yarn install --non-interactive --ignore-engines --prefer-offline"
    return modern
      ? withTool(`@yarnpkg/cli-dist@${pin ?? 4}`, "yarn install --no-immutable")
      : withTool("yarn@1", leniently(`${classic} --frozen-lockfile`, classic))
  }
  const needs = ["dependencies", "devDependencies", "optionalDependencies", "workspaces"]
  if (needs.every((field) => Object.keys(manifest[field] ?? {}).length === 0)) return undefined
  const install = `npm install --no-save --include=dev ${npmFlags}`
  const locked = files.has("package-lock.json") || files.has("npm-shrinkwrap.json")
  // Development tools from git or a URL are the first to vanish, and tests seldom need them.
  const remote = Object.entries(manifest.devDependencies ?? {})
    .filter(([name, spec]) => /^[@\w][\w/-]*$/.test(name) && /^(git|https?:|bitbucket:|\w[\w.-]*\/)/.test(String(spec)))
    .map(([name]) => `devDependencies.${name}`)
  const pruning = remote.length === 0 ? "" : `npm pkg delete ${remote.join(" ")}; `
  return leniently(locked ? `npm ci --include=dev ${npmFlags}` : install, `${pruning}${install} --legacy-peer-deps`)
}

const pythonInstall = (files: Files): string | undefined => {
  if (files.has("uv.lock"))
    return firstThatWorks("uv sync --frozen --all-packages --all-extras", "uv sync --frozen --all-packages")
  const requirements = [...files.keys()]
    .filter((path) => /^((dev|tests?)[-_])?requirements([-_/](base|dev|tests?|testing))?\.txt$/.test(path))
    .map((path) => `-r ${path}`)
    .join(" ")
  const packaged = files.has("setup.py") || /^\[(project|build-system)\]/m.test(files.get("pyproject.toml") ?? "")
  if (requirements === "" && !packaged) return undefined
  const pip =
    `.venv/bin/python -m pip install --no-input --disable-pip-version-check --retries 1 --no-compile ${requirements}`.trim()
  const editable = [`${pip} -e '.[test,tests,testing,dev]'`, `${pip} -e '.[test,tests,testing]'`]
  // Projects seldom declare their test runner, so the machine's own stays importable.
  const venv = "python3 -m venv --system-site-packages --without-pip .venv"
  const withPip = firstThatWorks(".venv/bin/python -c 'import pip' 2>/dev/null", ".venv/bin/python -m ensurepip")
  return `${venv} && { ${withPip}; } && { ${packaged ? firstThatWorks(...editable) : pip}; }`
}

/** Compiles the standard library and the dependencies once, and none of the project's own packages. */
const goInstall = (files: Files): string | undefined => {
  const foreign = "{{if or .Standard (and .Module (not .Module.Main) (not .Module.Replace))}}{{.ImportPath}}{{end}}"
  const compile = `go list -e -deps -test -f '${foreign}' ./... | grep -v ' ' | xargs go build`
  return files.has("go.mod")
    ? `! command -v go >/dev/null || { go mod download -modcacherw && { ${compile} || true; }; }`
    : undefined
}

const installScripts = (manifest: Record<string, unknown>): ReadonlyArray<string> =>
  Object.entries(Predicate.isRecord(manifest.scripts) ? manifest.scripts : {}).flatMap(([name, script]) =>
    /^((pre|post)?(install|prepare)|prepublish)$/.test(name) ? [String(script)] : [],
  )

/** Whether installing runs or copies the project's own source. A shared install would then carry a later commit's. */
const readsSource = (path: string, text: string): boolean => {
  if (basename(path) === "package.json") {
    const hooksOnly = /^(npx )?(husky( install)?|simple-git-hooks|lefthook install|only-allow \w+|patch-package)$/
    return (
      /"file:|"injected"/.test(text) || !installScripts(parseRecord(text) ?? {}).every((line) => hooksOnly.test(line))
    )
  }
  if (path === "uv.lock") return /source = \{ (directory|path) =/.test(text)
  if (/requirements.*\.txt$/.test(path)) return /^\s*(\.|file:|--find-links|-f )|@ *file:/m.test(text)
  return /inject-?workspace-?packages/i.test(text)
}

const installFields =
  /^(name|bin|workspaces|packageManager|pnpm|resolutions|overrides|(d|devD|optionalD|peerD)ependencies(Meta)?)$/

/** The part of a file that decides the install, so that a release or a new test setting does not repeat it. */
const essence = (path: string, text: string): unknown => {
  if (basename(path) === "package.json")
    return canonicalize(Record.filter(parseRecord(text) ?? {}, (_, field) => installFields.test(field)))
  if (basename(path) !== "pyproject.toml") return sha256(text)
  return Either.try(() =>
    JSON.stringify(Toml.parse(text), (key, value: unknown) =>
      /^(ruff|mypy|coverage|black)$/.test(key) ? undefined : value,
    ),
  ).pipe(Either.getOrElse(() => text))
}

const plainInstall =
  /^(npm (ci|install)|pnpm install|yarn( install)?|uv sync)( --(?!no-editable|install-links)[\w=-]+)*$/

/** `setup` is "auto", "none" or a shell command. Nothing means that there is nothing to install. */
export const installPlan = (setup: string, files: Files): InstallPlan | undefined => {
  const wanted = setup.trim()
  const detected = () =>
    [nodeInstall(files), pythonInstall(files), goInstall(files)].filter((step) => step !== undefined)
  const mode = wanted.toLowerCase()
  const script =
    mode === "auto"
      ? detected()
          .map((step) => `{ ${step}; }`)
          .join(" && ")
      : mode === "none"
        ? ""
        : wanted
  if (script === "") return undefined
  const shared =
    (mode === "auto" || plainInstall.test(script)) && ![...files].some(([path, text]) => readsSource(path, text))
  return {
    script,
    sharedAs: shared ? fingerprintOf([...files].map(([path, text]) => [path, essence(path, text)])) : null,
  }
}
