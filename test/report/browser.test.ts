import { spawnSync } from "node:child_process"
import { pathToFileURL } from "node:url"
import { chromium } from "playwright-core"
import { expect, it, onTestFinished } from "vitest"
import { MARKUP, sweptRepository } from "./logs.js"

const executablePath = spawnSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).stdout.trim()
if (!executablePath) console.warn("Skipping the report's browser test: chromium is not on PATH.")

it.skipIf(!executablePath)("drills down by mouse and keyboard, offline, with markup inert", async () => {
  const repo = sweptRepository(MARKUP)
  expect((await repo.cortex("report")).code).toBe(0)
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] })
  onTestFinished(() => browser.close())

  // The second visit has no content security policy, so the escaping must hold by itself.
  for (const bypassCSP of [false, true]) {
    const page = await browser.newPage({ bypassCSP, viewport: { width: bypassCSP ? 400 : 1200, height: 800 } })
    const [requests, errors] = [[], []]
    page.on("request", (request) => requests.push(request.url()))
    page.on("console", (message) => errors.push(message.text()))
    page.on("pageerror", (error) => errors.push(error.message))
    await page.goto(pathToFileURL(repo.page).href)

    expect(await page.textContent("h1")).toBe("It helps: keep it.")
    expect(await page.textContent("#course h2")).toBe("Evidence against dollars")
    expect(await page.textContent("#left")).toMatch(/Failed.*2 is not 3[^]*\+edit 6/)
    expect(await page.textContent("#right")).toMatch(/Passed[^]*\+edit 7/)

    await page.click('[data-rollout="02/cand/3"]')
    expect(await page.textContent("#right")).toContain("+edit 11")
    await page.focus('[data-task="01"] .task')
    for (const key of ["Enter", "Tab", "ArrowDown"]) await page.keyboard.press(key)
    expect(await page.textContent("#left")).toContain("01/base/2")
    await page.click("#left summary")
    expect(await page.innerText("#left details")).toContain('<img src=x onerror="window.ran=1">')

    const state = () => [
      window.ran,
      document.images.length,
      document.scripts.length,
      document.documentElement.scrollWidth <= innerWidth,
    ]
    expect(await page.evaluate(state)).toEqual([undefined, 0, 2, true])
    expect([requests, errors]).toEqual([[pathToFileURL(repo.page).href], []])
  }
})
