// Drives the player, in the book and on the page that `--html` writes.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { open } from "./browser.js";
import { scratch, warplings } from "./visitor.js";

/** @param {import("playwright-core").Page} page */
async function watchTheHistogram(page) {
  const player = page.locator(".player");
  const text = (/** @type {string} */ selector) => player.locator(selector).innerText();
  const press = (/** @type {string | RegExp} */ name) => player.getByRole("button", { name }).first().click();
  const address = page.url();

  await player.focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  assert.match(await text(".story"), /threads 0 and 3 read 0 from partial\[1\]/);
  assert.equal((await text(".line.marked")).trim(), "row[staged[threadIdx.x]]++;");
  assert.equal(await player.locator(".note").count(), 0);

  await page.keyboard.press("ArrowRight");
  assert.match(await text(".note"), /^update lost/i);
  assert.equal(await text(".cell b"), "1");
  assert.equal(await player.locator(".move.undone").count(), 1);

  await page.keyboard.press("ArrowLeft");
  assert.equal(await text(".cell b"), "0");
  assert.equal(await player.locator(".move.undone").count(), 0);
  assert.equal(page.url(), address, "the arrow keys turned the page");

  await press("Go to the fault");
  await press(/lucky here/);
  assert.equal(await text(".cell b"), "2");

  await press("fixed");
  await page.keyboard.press("Home");
  assert.equal(await text(".cell b"), "0");
  await page.keyboard.press("End");
  assert.match(await text(".story"), /from 1 to 2, atomically[\s\S]*output is right/);
  assert.match(await text(".line.marked"), /atomicAdd/);
  assert.equal(await player.locator(".jump").isVisible(), false);
}

test("the histogram's update is lost at one step, under some schedules, and only in the buggy kernel", async (t) => {
  const page = await open(t, "lessons/histogram.html");
  await page.getByText("Show the answer").click();
  await page.getByRole("button", { name: "buggy" }).click();
  await watchTheHistogram(page);
});

test("--html writes the same player, which needs no other file", async (t) => {
  const folder = scratch(t);
  const file = join(folder, "race.html");
  warplings(folder, "lesson", "histogram", "--html", file);
  await watchTheHistogram(await open(t, pathToFileURL(file), { viewport: { width: 360, height: 740 } }));
});
