// Reads the built site as a visitor would: in each theme, and by keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "./browser.js";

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
