import * as Schema from "effect/Schema"

const faults = [
  {
    sign: /WRONGPASS|NOAUTH|AUTH/,
    words: "refused the password.",
    remedy: "Check the URL, as in redis://:password@host:6379.",
  },
  { sign: /^OOM /, words: "is out of memory.", remedy: "Raise the server's maxmemory." },
  { sign: /unknown command .getex/i, words: "is older than Redis 6.2.", remedy: "Upgrade the server." },
  {
    sign: /^(CROSSSLOT|MOVED|CLUSTERDOWN) /,
    words: "is a Redis Cluster.",
    remedy: "Use a single server, without cluster mode.",
  },
  { sign: /^READONLY /, words: "is a read-only replica.", remedy: "Name the primary in the URL." },
]

export class QueueUnavailable extends Schema.TaggedError<QueueUnavailable>()("QueueUnavailable", {
  server: Schema.String,
  detail: Schema.String,
}) {
  private get fault() {
    return faults.find(({ sign }) => sign.test(this.detail))
  }
  override get message() {
    return `The queue at ${this.server} ${this.fault?.words ?? `is out of reach: ${this.detail}`}`
  }
  get remedy() {
    const first = this.fault?.remedy ?? "Check the server and the URL, as in redis://:password@host:6379."
    return `${first} \`cortex resume\` then continues an experiment that had begun.`
  }
}

/** Loopback is no exception: agents share the machine's network. */
export class QueueOpen extends Schema.TaggedError<QueueOpen>()("QueueOpen", { server: Schema.String }) {
  override get message() {
    return `The queue at ${this.server} needs no password, so any agent or user that reaches it could read the tasks' answers and run code on the workers.`
  }
  get remedy() {
    return "Start the server with --requirepass, and give that password in the URL, as in redis://:password@host:6379."
  }
}
