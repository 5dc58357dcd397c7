import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { createServer } from "node:net"
import { onTestFinished } from "vitest"
import { scratchFolder } from "./sandbox.js"

export const hasRedis = spawnSync("redis-server", ["--version"]).status === 0
if (!hasRedis) console.warn("redis-server is not installed, so the tests of the queue are skipped")

const freePort = async () => {
  const probe = createServer().listen(0, "127.0.0.1")
  await once(probe, "listening")
  const { port } = probe.address()
  await once(probe.close(), "close")
  return port
}

/** A server on loopback that keeps nothing, so a restart loses every job. */
export const redis = async (...settings) => {
  const [port, cwd] = [await freePort(), scratchFolder()]
  let server
  const start = async (...more) => {
    server = spawn(
      "redis-server",
      ["--bind", "127.0.0.1", "--port", `${port}`, "--requirepass", "s3cret", "--save", "", ...more],
      { cwd },
    )
    await new Promise((ready) => server.stdout.on("data", (text) => /Ready to accept/.test(text) && ready()))
  }
  await start(...settings)
  onTestFinished(() => void server.kill("SIGKILL"))
  return { url: `redis://:s3cret@127.0.0.1:${port}`, start, kill: () => (server.kill("SIGKILL"), once(server, "exit")) }
}
