import * as fs from "node:fs"
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path"
import { isWithin } from "../../domain/files/Bundle.js"
import type { Host } from "../../services/ports/Host.js"
import { realPath } from "./disk.js"

export const systemFolders = [
  "/usr",
  "/bin",
  "/sbin",
  "/lib",
  "/lib32",
  "/lib64",
  "/etc",
  "/opt",
  "/sys",
  "/nix",
  "/gnu",
  "/snap",
]

/** Variables that lead version managers to their installations, and where those are by default. */
const installations = {
  PYENV_ROOT: ".pyenv",
  RBENV_ROOT: ".rbenv",
  NODENV_ROOT: ".nodenv",
  RUSTUP_HOME: ".rustup",
  VOLTA_HOME: ".volta",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
  UV_PYTHON_INSTALL_DIR: ".local/share/uv/python",
  COREPACK_HOME: ".cache/node/corepack",
  PLAYWRIGHT_BROWSERS_PATH: ".cache/ms-playwright",
  JAVA_HOME: undefined,
  GOROOT: undefined,
  DOTNET_ROOT: undefined,
}

const certificates = ["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"]
const harmless =
  /^(LANG|LANGUAGE|LC_\w+|TZ|USER|LOGNAME|SHELL|(PYENV|RBENV|NODENV)_VERSION|RUSTUP_TOOLCHAIN|DEVELOPER_DIR|SDKROOT)$/

/** Where toolchains keep their registry tokens. */
const credentials = ["credentials", "credentials.toml", "etc/npmrc", "pip.conf", ".condarc"]

/** Secrets among the system's files, some of them readable only where Cortex runs as root. */
const systemSecrets = [
  "/etc/environment",
  "/etc/npmrc",
  "/etc/redis",
  "/etc/shadow",
  "/etc/ssl/private",
  "/usr/local/etc/npmrc",
]

/** The tools of this machine, as a sealed command gets them. */
export interface Toolchains {
  readonly path: ReadonlyArray<string>
  readonly env: Readonly<Record<string, string>>
  readonly readable: ReadonlyArray<string>
  readonly secret: ReadonlyArray<string>
}

/** Tools inside `hidden` are left out: a checkout's own `node_modules/.bin` or virtual environment leads back to it. */
export const findToolchains = (host: Host["Type"], hidden: ReadonlyArray<string>): Toolchains => {
  const home = realPath(host.home) ?? host.home
  const usable = (path: string) => {
    const real = isAbsolute(path) ? realPath(path) : undefined
    return real !== undefined && !isWithin(home, real) && !hidden.some((folder) => isWithin(real, folder))
  }
  const inSystem = (path: string) => systemFolders.some((folder) => isWithin(path, folder))
  const shared = [home, join(home, ".local"), "/tmp", "/var/tmp", host.temp, ...hidden]

  /** A folder of programs needs the libraries beside it, unless its parent is a place for much else. */
  const installationOf = (folder: string): ReadonlyArray<string> => {
    const parent = dirname(folder)
    if (!/^(s?bin|\.bin|shims|condabin)$/.test(basename(folder))) return [folder]
    return shared.some((path) => isWithin(path, parent)) ? [folder, join(parent, "lib")] : [parent]
  }
  const linkedFrom = (folder: string): ReadonlyArray<string> =>
    fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const target = entry.isSymbolicLink() ? realPath(join(folder, entry.name)) : undefined
      if (target === undefined || inSystem(target)) return []
      const beside = dirname(target)
      const modules = /^.*?\/node_modules(?=\/)/.exec(target)
      return modules ?? (shared.some((path) => isWithin(path, beside)) ? [target] : installationOf(beside))
    })
  const listable = (folder: string) => fs.existsSync(`${folder}/.`)

  const path = [
    ...new Set(
      (host.env.PATH ?? "")
        .split(delimiter)
        .filter(usable)
        .map((folder) => resolve(folder)),
    ),
  ].filter(listable)
  const variables = [
    ...Object.entries(installations).map(([name, usual]) => [name, host.env[name] ?? (usual && join(home, usual))]),
    ...certificates.map((name) => [name, host.env[name]]),
  ].flatMap(([name = "", value]) => (value !== undefined && usable(value) ? [[name, value] as const] : []))
  // `pip install --user` puts programs here, and their packages in the `lib` beside them.
  const userBase = path.includes(join(host.home, ".local/bin")) ? [["PYTHONUSERBASE", join(host.home, ".local")]] : []
  const own = path.filter((folder) => !inSystem(realPath(folder) ?? folder))
  const readable = [
    ...path,
    ...own.flatMap((folder) => [folder, realPath(folder) ?? folder]).flatMap(installationOf),
    ...[...own, ...path.filter((folder) => folder === "/usr/local/bin")].flatMap(linkedFrom),
    ...variables.map(([, value]) => value),
  ].filter(usable)
  return {
    path,
    env: Object.fromEntries([
      ...Object.entries(host.env).flatMap(([name, value]) => (harmless.test(name) && value ? [[name, value]] : [])),
      ...variables,
      ...userBase,
    ]),
    readable: [...new Set(readable)],
    secret: [
      ...systemSecrets,
      ...[...new Set(["/etc", ...readable])].flatMap((folder) => credentials.map((name) => join(folder, name))),
    ],
  }
}
