// Serves a built site from a sub-path, as GitHub Pages does, and visits its editor in Chromium or Firefox.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { strFromU8, unzipSync } from "fflate";
import puppeteer from "puppeteer-core";
import { book } from "../build/files.js";

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const PROGRAMS = {
  chrome: process.env.CHROMIUM ?? "chromium google-chrome",
  firefox: process.env.FIREFOX ?? "firefox-esr firefox",
};
const PATIENCE = 300_000;

/** The text of one of the checkout's files. */
export const source = (/** @type {string} */ path) => readFileSync(join(book, "..", path), "utf8");

/**
 * A new folder that lasts as long as a test.
 * @param {import("node:test").TestContext} test
 */
export function scratch(test) {
  const folder = mkdtempSync(join(tmpdir(), "warplings-test-"));
  test.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Runs the checkout's `warplings`, and gives its output. It must succeed. */
export function warplings(/** @type {string} */ cwd, /** @type {string[]} */ ...args) {
  return execFileSync(join(book, "../target/debug/warplings"), args, { cwd, encoding: "utf8" });
}

/**
 * @param {import("node:test").TestContext} test
 * @param {"chrome" | "firefox"} name
 */
export async function visitor(test, name, site = join(book, "site")) {
  assert.ok(existsSync(join(site, "offline.js")), "the site is not whole; build it with `npm run site`");
  /** `cuts` says which requests lose their connection. */
  const network = { cuts: /^$/, asked: /** @type {string[]} */ ([]) };
  const server = createServer((request, response) => {
    const path = new URL(request.url ?? "", "http://site").pathname;
    const file = join(site, path.replace(/^\/a\/course\//, ""));
    network.asked.push(path);
    if (network.cuts.test(path)) return request.socket.destroy();
    const isThere = path.startsWith("/a/course/") && existsSync(file) && statSync(file).isFile();
    const headers = { "content-type": TYPES[extname(file)] ?? "text/plain", "cache-control": "no-store" };
    response.writeHead(isThere ? 200 : 404, headers).end(isThere ? readFileSync(file) : "");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const root = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/a/course/`;

  const downloads = scratch(test);
  const find = `for name in ${PROGRAMS[name]}; do command -v $name && break; done`;
  const browser = await puppeteer.launch({
    browser: name,
    executablePath: execFileSync("sh", ["-c", find], { encoding: "utf8" }).trim(),
    timeout: PATIENCE,
    protocolTimeout: PATIENCE,
    ...(name === "chrome"
      ? { args: ["--no-sandbox"], downloadBehavior: { policy: "allow", downloadPath: downloads } }
      : { extraPrefsFirefox: { "browser.download.dir": downloads, "browser.download.folderList": 2 } }),
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE);
  /** @type {string[]} */
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(String(error)));
  page.on("request", (it) => /^http/.test(it.url()) && !it.url().startsWith(root) && troubles.push(it.url()));
  page.on("dialog", (dialog) => dialog.accept());
  test.after(async () => {
    await browser.close();
    server.close().closeAllConnections();
    assert.deepEqual(troubles, []);
  });

  const texts = (/** @type {string} */ selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent));
  const press = (/** @type {string} */ selector) => page.focus(selector).then(() => page.keyboard.press("Enter"));
  /** @param {import("puppeteer-core").KeyInput} key */
  const control = async (key) => {
    await page.keyboard.down("Control");
    await page.keyboard.press(key);
    await page.keyboard.up("Control");
  };
  /** Waits for the end of a check, and gives what the page says of it. */
  const outcome = async () => {
    await page.waitForSelector(".workbench progress[hidden]");
    return (await texts(".workbench .status")).join();
  };
  return {
    page,
    root,
    network,
    texts,
    press,
    outcome,
    /** @param {string} exercise `NAME` or `write/NAME` */
    async openEditor(exercise) {
      await page.goto(`${root}lessons/${exercise.replace("write/", "")}.html`);
      if (exercise.startsWith("write/")) await press(".second > summary");
      await press(`[data-exercise="${exercise}"] button`);
      await page.waitForSelector(".cm-focused");
    },
    code: async () => `${(await texts(".cm-line")).join("\n")}`,
    /** Pastes over all that is in the editor. */
    async write(/** @type {string} */ text) {
      await page.focus(".cm-content");
      await control("a");
      const paste = (/** @type {Element} */ editor, /** @type {string} */ text) => {
        const event = new Event("paste", { bubbles: true, cancelable: true });
        editor.dispatchEvent(Object.assign(event, { clipboardData: { getData: () => text } }));
      };
      await page.$eval(".cm-content", paste, text);
    },
    async check() {
      await page.focus(".cm-content");
      await control("Enter");
      return outcome();
    },
    /** The downloaded workbook's path, and its files. */
    async download() {
      await press(".download");
      const zip = join(downloads, "workbook.zip");
      while (!existsSync(zip) || statSync(zip).size === 0) await setTimeout(100);
      const files = Object.entries(unzipSync(readFileSync(zip))).map(([path, bytes]) => [path, strFromU8(bytes)]);
      return { zip, files: /** @type {Record<string, string>} */ (Object.fromEntries(files)) };
    },
  };
}
