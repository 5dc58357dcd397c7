import { isAbsolute } from "node:path"
import * as Schema from "effect/Schema"
import { isWithin } from "../files/Bundle.js"

export class UnsafeSandboxRoot extends Schema.TaggedError<UnsafeSandboxRoot>()("UnsafeSandboxRoot", {
  path: Schema.String,
  reason: Schema.String,
}) {
  override get message() {
    return `environment.sandbox_root "${this.path}" is unsafe: ${this.reason}.`
  }
  get remedy() {
    return "Give it a folder of its own outside the repository, such as /tmp/cortex-evolve."
  }
}

const sharedFolders =
  /^\/(private\/(tmp|var)|var\/(tmp|lib|log)|usr\/local|(home|Users)\/[^/]+|(etc|usr|bin|sbin|lib|boot|proc|sys)\/.*)$/

/** Why Cortex must not create and delete folders at this normalised path, if there is a reason. */
export const sandboxRootFault = (path: string, repository: string, home: string): string | undefined => {
  if (!isAbsolute(path)) return "it is not an absolute path"
  if (path.split("/").filter(Boolean).length < 2 || isWithin(home, path) || sharedFolders.test(path))
    return "it is too shallow, or a system folder"
  if (isWithin(path, repository) || isWithin(repository, path)) return "it overlaps the repository"
  return undefined
}
