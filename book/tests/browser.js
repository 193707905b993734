// Opens pages in Chromium as files, and fails a test whose page throws, misses a file or calls on the network.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { after } from "node:test";
import { chromium } from "playwright-core";

export const site = new URL("../site/", import.meta.url);

/** Every page that a reader can turn to, by its path in the site. */
export const pages = readdirSync(site, { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".html") && !["404.html", "print.html", "toc.html"].includes(path))
  .sort();

const find = "command -v chromium || command -v google-chrome";
const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", find], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

/**
 * @param {import("node:test").TestContext} test
 * @param {string | URL} path
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function open(test, path, options = {}) {
  const page = await browser.newPage({ offline: true, ...options });
  page.setDefaultTimeout(120_000);
  /** @type {string[]} */
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(`${page.url()}: ${error}`));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || troubles.push(`asked for ${request.url()}`));
  // A page that is left abandons what it was still loading.
  page.on("requestfailed", (request) => {
    if (request.failure()?.errorText !== "net::ERR_ABORTED") troubles.push(`could not load ${request.url()}`);
  });
  test.after(async () => {
    await page.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(new URL(path, site).href);
  return page;
}
