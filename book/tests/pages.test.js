// What must hold on every page. Loading a page is what takes the time, so each is loaded once for all the checks.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { open, pages, site } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

const PHONE = { width: 360, height: 740 };
const PAPER = { width: 700, height: 1000 };

test("every page", async (t) => {
  const page = await open(t, "index.html", { colorScheme: "dark", viewport: PHONE });
  const [places, links] = [new Set(), new Set()];
  for (const path of pages) {
    await t.test(path, async () => {
      await page.emulateMedia({ media: "screen" });
      await page.setViewportSize(PHONE);
      await page.goto(new URL(path, site).href);
      const found = await survey(page);
      for (const place of found.places) places.add(place);
      for (const link of found.links) links.add(link);
      assert.equal(found.answers, 0, "a player offers a right kernel before the reader asks for it");
      assert.equal(found.overflow, 0, "it is wider than a phone");
      assert.ok(!found.showsDirective || path.startsWith("manual/writing-a-"), "it shows a directive");
      if (!path.startsWith("lessons/")) return;
      const whole = { shut: 0, cut: undefined, blankBars: 0, ink: "rgb(0, 0, 0)", scheme: "light" };
      assert.deepEqual(await printed(page), whole, "on paper it is whole, and dark on white");
      assert.deepEqual(await playEverything(page), []);
    });
  }
  await t.test("every link within the site leads to its place", () => {
    const isThere = (/** @type {string} */ link) =>
      places.has(link) || (!link.includes("#") && existsSync(new URL(link)));
    assert.deepEqual(
      [...links].filter((link) => !isThere(link)),
      [],
    );
  });
});

/**
 * What a reader sees, and then what there is with every fold open.
 * @param {Page} page
 */
function survey(page) {
  return page.evaluate(() => {
    const answers = [...document.querySelectorAll(".versions .good")].filter((it) => it.checkVisibility()).length;
    const folds = document.querySelectorAll("details");
    for (const fold of folds) fold.open = true;
    const content = document.querySelector(".content");
    const overflow = content && content.scrollWidth - content.clientWidth;
    for (const fold of folds) fold.open = false;
    return {
      answers,
      overflow,
      showsDirective: document.querySelector("main")?.textContent?.includes("{{#"),
      places: [...document.querySelectorAll("[id]")].map((it) => new URL(`#${it.id}`, location.href).href),
      links: [...document.links].map((link) => link.href).filter((href) => href.startsWith("file:")),
    };
  });
}

/** @param {Page} page */
async function printed(page) {
  await page.emulateMedia({ media: "print" });
  await page.setViewportSize(PAPER);
  return page.evaluate(() => {
    dispatchEvent(new Event("beforeprint"));
    const all = (/** @type {string} */ selector) => [...document.querySelectorAll(`main ${selector}`)];
    return {
      shut: all("details:not([open])").length,
      cut: all("*")
        .find((it) => it.getBoundingClientRect().right > innerWidth + 1)
        ?.outerHTML.slice(0, 200),
      blankBars: all(".bar").filter((bar) => getComputedStyle(bar).printColorAdjust !== "exact").length,
      ink: getComputedStyle(all("> h2 + p")[0]).color,
      scheme: getComputedStyle(all("pre")[0]).colorScheme,
    };
  });
}

/**
 * Steps through every schedule of every player, and lists what is wrong. Each step must have a line, the fault must be
 * within reach, and a race between two threads must have a player.
 * @param {Page} page
 */
function playEverything(page) {
  return page.evaluate(() => {
    // Otherwise each step would lay the page out again.
    document.body.style.display = "none";
    const players = [...document.querySelectorAll(".player")];
    const found = !players.length && document.body.textContent?.includes("two threads race") ? ["no player"] : [];
    for (const player of players) {
      const buttons = (/** @type {string} */ selector) =>
        [...player.querySelectorAll(selector)].filter((it) => it instanceof HTMLButtonElement);
      const [[forward], [jump]] = [buttons(".forward"), buttons(".jump")];
      if (jump.hidden && !player.querySelector(".schedules .bad")) found.push("no fault");
      for (const version of buttons(".versions button")) {
        version.click();
        for (const schedule of buttons(".schedules button")) {
          const where = `${version.textContent}, ${schedule.textContent}`;
          schedule.click();
          player.dispatchEvent(new KeyboardEvent("keydown", { key: "Home" }));
          if (forward.ariaDisabled === "true") found.push(`no steps in ${where}`);
          while (forward.ariaDisabled === "false") {
            forward.click();
            if (!player.querySelector(".sources:not([hidden]) .marked")) found.push(`no line in ${where}`);
          }
          jump.click();
          if (!jump.hidden && !player.querySelector(".note")) found.push(`no note in ${where}`);
        }
      }
    }
    return found;
  });
}
