import * as fs from "node:fs"
import { basename, delimiter, join } from "node:path"
import * as Effect from "effect/Effect"
import { isWithin } from "../../domain/files/Bundle.js"
import { knownSecrets, maskSecrets } from "../../domain/secrets/mask.js"
import type { EnvironmentSettings } from "../../domain/settings/environment.js"
import { withoutAdvice } from "../../domain/workspace/installErrors.js"
import { isDependency, toolFolders, TOOLS, toolVariables } from "../../domain/workspace/installPlan.js"
import { Host } from "../../services/ports/Host.js"
import { succeeded } from "../../services/ports/Process.js"
import { WorkspaceFailed } from "../../services/ports/Workspace.js"
import { transparentSurroundings } from "./boxes.js"
import { requestMounts } from "./bubblewrap.js"
import { inspect, onDisk, place, placeText, removeTree, walk } from "./disk.js"
import { EXCLUDE, excluded, filesOf } from "./gitLayers.js"
import type { Source } from "./source.js"
import type { Storage } from "./storage.js"
import { lastWords, openStack } from "./views.js"

const INSTALL_TIMEOUT_MS = 30 * 60_000
const MAX_RELOCATED_BYTES = 2 ** 18

/** These would aim an install at the user's own checkout or environment, or leave out what tests need. */
const misleading =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE)|VIRTUAL_ENV|UV_PROJECT(_ENVIRONMENT)?|PYTHON(PATH|HOME)|PIP_(USER|TARGET|PREFIX)|NODE_(ENV|PATH)|(OLD)?PWD|INIT_CWD|npm_(package_.*|lifecycle_.*|command|execpath|config_(local_prefix|user_agent|global|loglevel|workspaces?)))$/

/** An install needs the user's registry tokens. Its scripts have no use for a login of the agent, the judge or the queue. */
const ownLogins = /^(ANTHROPIC_\w+|CLAUDE_CODE_OAUTH_TOKEN|CODEX_ACCESS_TOKEN|(CODEX|OPENAI|JEV)_API_KEY|CORTEX_QUEUE)$/

export interface Installation {
  readonly storage: Storage
  readonly bwrap: string | undefined
  readonly source: Source
  /** The starting tree's layers, lowest first. */
  readonly layers: ReadonlyArray<string>
  readonly script: string
  /** The user's PATH, without the checkout's own tools. */
  readonly path: ReadonlyArray<string>
  readonly environment: EnvironmentSettings
}

/** Where an install ran, and the files and links that say so. */
interface Origin {
  readonly root: string
  readonly paths: ReadonlyArray<string>
}

/** Leaves in `files` only what the install added, and gives the outermost paths of that. */
const keepAdditions = (files: string, layers: ReadonlyArray<string>, cacheDirs: ReadonlyArray<string>) => {
  const added: Array<string> = []
  walk(files, (path, stats) => {
    const old = layers.map((layer) => inspect(join(layer, path))).find((found) => found !== undefined)
    if (path === TOOLS) return false
    if (old?.isDirectory() && stats.isDirectory()) return true
    const stale = isWithin(path, ".git") || cacheDirs.includes(basename(path))
    if (old !== undefined || stale || stats.isCharacterDevice()) removeTree(join(files, path))
    else added.push(path)
    return false
  })
  // Deeper down, a folder named like a cache is some package's own code.
  for (const path of added.filter(
    (folder) => basename(folder) === "node_modules" && inspect(join(files, folder))?.isDirectory(),
  ))
    for (const name of cacheDirs.filter((cache) => /^\.\w[^/]*$/.test(cache))) removeTree(join(files, path, name))
  return added
}

const mentionsOf = (root: string, files: string): ReadonlyArray<string> => {
  const paths: Array<string> = []
  walk(files, (path, stats) => {
    const content = stats.isSymbolicLink()
      ? fs.readlinkSync(join(files, path), "buffer")
      : stats.isFile() && stats.size <= MAX_RELOCATED_BYTES && fs.readFileSync(join(files, path))
    if (content && content.includes(root) && !content.includes(0)) paths.push(path)
  })
  return paths
}

/** Points a copy's scripts, links and editable installs at the copy. Under bubblewrap the path never changes. */
export const relocate = (entry: string, root: string): void => {
  const origin = JSON.parse(fs.readFileSync(join(entry, "origin.json"), "utf8")) as Origin
  const bytes = (text: string) => Buffer.from(text).toString("latin1")
  for (const path of origin.paths) {
    const file = join(root, path)
    const stats = fs.lstatSync(file)
    const old = stats.isSymbolicLink() ? fs.readlinkSync(file, "latin1") : fs.readFileSync(file, "latin1")
    const kind = stats.isSymbolicLink() ? "link" : stats.mode & 0o100 ? "executable" : "file"
    place(root, path, {
      kind,
      content: Buffer.from(
        old.replaceAll(bytes(origin.root), () => bytes(root)),
        "latin1",
      ),
    })
  }
}

const asPattern = (path: string) => `/${path.replace(/[\\*?[\] ]/g, "\\$&")}`

/**
 * Runs the install as the user would, with their registry settings, caches and network, and keeps what it added.
 * Says whether that is dependencies alone.
 */
export const install = Effect.fn("install")(function* (draft: string, installation: Installation) {
  const { storage, bwrap, source, layers, script, environment } = installation
  const host = yield* Host
  const surroundings = transparentSurroundings(bwrap, requestMounts("read", source.folders))
  const { box, written } = yield* openStack(storage, surroundings, layers, {})
  const output = yield* box.run({
    argv: ["bash", "-c", script],
    timeoutMs: INSTALL_TIMEOUT_MS,
    maxOutputBytes: 2 ** 16,
    env: {
      // pnpm would start a store of its own in every workspace, which is another file system than the home folder's.
      npm_config_store_dir: join(host.env.XDG_CACHE_HOME ?? join(host.home, ".cache"), "cortex", "pnpm-store"),
      ...Object.fromEntries(
        Object.entries(host.env).filter(([name]) => !misleading.test(name) && !ownLogins.test(name)),
      ),
      ...toolVariables(box.root),
      npm_config_package_import_method: "clone-or-copy",
      npm_config_update_notifier: "false",
      CI: "true",
      HUSKY: "0",
      PATH: [...toolFolders.map((folder) => join(box.root, folder)), ...installation.path].join(delimiter),
      ...environment.rollout_env,
    },
  })
  if (!succeeded(output)) {
    return yield* new WorkspaceFailed({
      step: "setup",
      detail:
        maskSecrets(withoutAdvice(lastWords(output)), knownSecrets(host.env)) || `\`${script}\` failed without a word.`,
      remedy: "Set environment.setup in .evolve/config.yaml to a command that installs the dependencies, or to none.",
    })
  }
  return yield* onDisk(() => {
    const files = filesOf(draft)
    fs.renameSync(written, files)
    const added = keepAdditions(files, layers, environment.cache_dirs)
    placeText(files, EXCLUDE, `${[...excluded, ...added.map(asPattern)].join("\n")}\n`)
    const origin: Origin = { root: box.root, paths: bwrap === undefined ? mentionsOf(box.root, files) : [] }
    placeText(draft, "origin.json", JSON.stringify(origin))
    return added.every(isDependency)
  })
})
