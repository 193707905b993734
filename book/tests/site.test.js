// Reads the built site as a visitor would: offline, on a phone, in the dark, and by keyboard.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { open, pages, site } from "./browser.js";

test("every page fits a phone, and every link within the site leads to its place", async (t) => {
  const page = await open(t, "index.html", { viewport: { width: 360, height: 740 } });
  const places = new Set();
  const links = new Set();
  for (const path of pages) {
    await page.goto(new URL(path, site).href);
    const found = await page.evaluate(() => {
      for (const fold of document.querySelectorAll("details")) fold.open = true;
      const content = document.querySelector(".content");
      return {
        overflow: content && content.scrollWidth - content.clientWidth,
        ids: [...document.querySelectorAll("[id]")].map((element) => element.id),
        links: [...document.links].map((link) => link.href).filter((href) => href.startsWith("file:")),
      };
    });
    assert.equal(found.overflow, 0, `${path} is wider than the screen`);
    places.add(page.url());
    for (const id of found.ids) places.add(new URL(`#${id}`, page.url()).href);
    for (const link of found.links) links.add(link);
  }
  assert.deepEqual(
    [...links].filter((link) => !places.has(link) && !(link.endsWith(".txt") && existsSync(new URL(link)))),
    [new URL("print.html", site).href],
  );
});

test("no page shows a directive in place of what it draws, but for those that explain directives", async (t) => {
  const page = await open(t, "index.html");
  for (const path of pages.filter((path) => !path.startsWith("manual/writing-a-"))) {
    await page.goto(new URL(path, site).href);
    assert.doesNotMatch((await page.locator("main").textContent()) ?? "", /\{\{#/, path);
  }
});

test("a question and a fold keep their secret until asked, by keyboard", async (t) => {
  const page = await open(t, "lessons/histogram.html");
  const explanation = page.locator(".predict details p");
  assert.equal(await explanation.isVisible(), false);
  await page.locator(".answers button").first().press("Enter");
  assert.equal(await page.locator(".judgement").innerText(), "No. The answer is: 1, on every run");
  assert.equal(await explanation.isVisible(), true);

  const fix = page.getByText("buggy → fixed");
  assert.equal(await fix.isVisible(), false);
  await page.getByText("Show the fix").press("Enter");
  assert.equal(await fix.isVisible(), true);
});

for (const theme of ["light", "rust", "coal", "navy", "ayu"]) {
  test(`CUDA is highlighted, and the sidebar, code, verdicts and findings are legible, in the ${theme} theme`, async (t) => {
    const page = await open(t, "lessons/histogram.html");
    await page.evaluate((theme) => localStorage.setItem("mdbook-theme", theme), theme);
    await page.reload();
    assert.equal(await page.locator(".t-cuda").first().innerText(), "__global__");
    const colours = await page.evaluate(() =>
      [...document.querySelectorAll(".sidebar a, main :is(p, a, figcaption, mark, .verdict, pre span[class])")].map(
        (element) => {
          let behind = element;
          const isClear = () => getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)";
          while (isClear() && behind.parentElement) behind = behind.parentElement;
          return [element.outerHTML, getComputedStyle(element).color, getComputedStyle(behind).backgroundColor];
        },
      ),
    );
    for (const [what, ink, paper] of colours) {
      const [text, ground] = [luminance(ink) + 0.05, luminance(paper) + 0.05];
      assert.ok(Math.max(text / ground, ground / text) >= 4.5, `${ink} on ${paper}: ${what}`);
    }
  });
}

/**
 * As WCAG defines it.
 * @param {string} colour `rgb(r, g, b)`
 */
function luminance(colour) {
  const channels = (colour.match(/\d+/g) ?? []).map((value) => Number(value) / 255);
  const [r, g, b] = channels.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}
