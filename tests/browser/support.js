// Test fixtures: a game in a temporary directory, its preview server, and a Chromium page that shows it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { chromium } from "playwright-core";

/** Makes a defect fail the test instead of hanging it. */
const TIMEOUT_MS = 60_000;
const POLL_INTERVAL_MS = 25;
const GIT_IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@localhost"];

const { PUNCHBOARD, CHROMIUM } = process.env;
assert(PUNCHBOARD && CHROMIUM, "PUNCHBOARD or CHROMIUM is not set: run these tests with .ci/page");

export function launchBrowser() {
  return chromium.launch({
    executablePath: CHROMIUM,
    // Chromium will not start its sandbox as root.
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/**
 * Opens the preview of a game that consists of `files`. The test fails if the page throws, violates its
 * content security policy, or sends a request to another host.
 */
export async function openPreview(browser, testContext, files) {
  const directory = mkdtempSync(join(tmpdir(), "punchboard-"));
  const getPath = (name) => join(directory, name);
  for (const [name, text] of Object.entries(files)) writeFileSync(getPath(name), text);
  const env = { ...process.env, PUNCHBOARD_SETTINGS: getPath(".settings"), PUNCHBOARD_CACHE: "" };
  const spawnOptions = { cwd: directory, env };
  let server;
  const startServer = async (port) => {
    server = spawn(PUNCHBOARD, ["preview", "--quiet", "--port", port], spawnOptions);
    const [url] = await once(createInterface(server.stdout), "line");
    return url;
  };
  const stopServer = () => server.kill() && once(server, "exit");
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const pageErrors = [];
  const imageRequests = [];
  testContext.after(async () => {
    await page.close();
    await stopServer();
    rmSync(directory, { recursive: true });
    assert.deepEqual(pageErrors, []);
  });
  const serverUrl = await startServer("0");
  page.on("pageerror", (error) => pageErrors.push(error.message));
  page.on("console", (message) => {
    if (/Content.Security.Policy/.test(message.text())) pageErrors.push(message.text());
  });
  page.on("request", (request) => {
    const url = request.url();
    if (!url.includes(serverUrl) && !url.startsWith("data:")) pageErrors.push(url);
    if (url.includes("/picture/")) imageRequests.push(url);
  });
  await page.goto(serverUrl);
  await page.locator(".tile").first().waitFor();
  return {
    page,
    imageRequests,
    stopServer,
    restartServer: () => startServer(new URL(serverUrl).port),
    getPath,
    runCommand: (...args) => execFileSync(PUNCHBOARD, args, spawnOptions),
    runGit: (...args) => execFileSync("git", [...GIT_IDENTITY, ...args], spawnOptions),
    /** Saves by renaming a temporary file, as Inkscape and spreadsheet programs do. */
    editFile(name, oldText, newText) {
      const text = readFileSync(getPath(name), "utf8");
      assert(text.includes(oldText), `${name} does not contain "${oldText}"`);
      writeFileSync(getPath("temporary"), text.replace(oldText, newText));
      renameSync(getPath("temporary"), getPath(name));
    },
  };
}

/** Waits until the centre pixel of the first image in `selector` is `expected`, as `[red, green, blue]`. */
export async function waitForColor(page, selector, expected) {
  const getCenterColor = (image) => {
    if (!image.complete || image.naturalWidth === 0) return null;
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(image, -(image.naturalWidth >> 1), -(image.naturalHeight >> 1));
    return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  };
  await waitForValue(() => page.locator(`${selector} img`).first().evaluate(getCenterColor), expected);
}

/** Polls until the result of `getActual` deeply equals `expected`. */
export async function waitForValue(getActual, expected) {
  const deadline = Date.now() + TIMEOUT_MS;
  let actual = await getActual();
  while (!isDeepStrictEqual(actual, expected) && Date.now() < deadline) {
    await sleep(POLL_INTERVAL_MS);
    actual = await getActual();
  }
  assert.deepEqual(actual, expected);
}
