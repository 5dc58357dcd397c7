import { isPlatformError, type PlatformError } from "@effect/platform/Error"
import * as Cause from "effect/Cause"
import * as Predicate from "effect/Predicate"
import { isRefusal, type Refusal } from "../../domain/Refusal.js"

/** What is wrong with a path, in place of the system call that met it. */
const pathFaults: Readonly<Record<string, string>> = {
  ENOENT: "does not exist",
  EISDIR: "is a folder, where a file is needed",
  ENOTDIR: "is a file, or lies under one, where a folder is needed",
}

const storageRefusal = (error: PlatformError): Refusal => {
  const code = Predicate.hasProperty(error.cause, "code") ? error.cause.code : undefined
  const path = error._tag === "SystemError" ? (error.pathOrDescriptor ?? "") : ""
  const message = `${error.description ?? error.message}${typeof path === "string" && !error.description?.includes(path) ? ` (${path})` : ""}`
  if (code === "ENOSPC" || code === "EDQUOT") {
    return {
      _tag: "DiskFull",
      message,
      remedy:
        "Free some space (`cortex clean` drops cached snapshots), then run the command again. Whatever had finished is kept.",
    }
  }
  if (code === "EACCES" || code === "EPERM" || code === "EROFS") {
    return {
      _tag: "PermissionDenied",
      message,
      remedy: "Give your user access to that path, then run the command again.",
    }
  }
  // Of a rename's two paths, only a folder in the way is known to be the second.
  const second = Predicate.hasProperty(error.cause, "dest") ? error.cause.dest : undefined
  const culprit = second === undefined ? path : code === "EISDIR" ? second : ""
  const fault = typeof culprit === "string" && culprit !== "" ? pathFaults[String(code)] : undefined
  return {
    _tag: "FileUnavailable",
    message: fault === undefined ? message : `${String(culprit)} ${fault}.`,
    remedy: "Check that the path exists and is the right kind of file, then run the command again.",
  }
}

/** Every failure, as a refusal that can be printed. */
export const refusalOf = (cause: Cause.Cause<unknown>): Refusal => {
  const error = Cause.squash(cause)
  if (isRefusal(error)) return error
  if (isPlatformError(error)) return storageRefusal(error)
  if (Cause.isInterruptedOnly(cause)) {
    return {
      _tag: "Interrupted",
      message: "Interrupted.",
      remedy: "Whatever had finished is kept.",
      exitCode: 130,
    }
  }
  return {
    _tag: "Defect",
    message: Cause.pretty(cause),
    remedy: "This is a bug in Cortex. Please report it with this message.",
  }
}
