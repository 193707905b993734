// What a reader does with a chapter beside reading it: compares it with the command, searches, copies and tabs.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { book } from "../build/files.js";
import { open } from "./browser.js";
import { scratch, source, warplings } from "./visitor.js";

// These are the lessons in which a stage's worst case is not the one with the most outputs, or is not the first.
for (const lesson of ["max", "scan", "barrier"]) {
  test(`${lesson}: the table of results has the command's figures`, async (t) => {
    const page = await open(t, `lessons/${lesson}.html`);
    const rows = await page.$$eval(".picture", (figures) =>
      figures
        .filter((figure) => figure.textContent?.includes("each stage's worst case"))
        .flatMap((figure) => [...figure.querySelectorAll("tbody tr")])
        .map((row) => [...row.children].slice(0, 4).map((cell) => cell.textContent)),
    );
    const printed = warplings(book, "lesson", lesson);
    assert.ok(rows.length > 1);
    for (const row of rows) assert.match(printed, new RegExp(`^${row.join(" +")}\\b`, "m"));
  });
}

test("a search leads to the guide or a lesson first, and shows nothing that is folded", async (t) => {
  const page = await open(t, "lessons/histogram.html?search=first");
  await page.getByText(/search results? for/).waitFor();
  const search = async (/** @type {string} */ words) => {
    await page.locator("#mdbook-searchbar").fill(words);
    await page.keyboard.press("End");
    await page.getByText(`for '${words}'`).waitFor();
    return page.locator("#mdbook-searchresults li");
  };
  const queries = ["syncthreads", "__syncthreads()", "shfl", "deadlock", "cudaErrorIllegalAddress"];
  for (const words of [...queries, "different result every run"]) {
    const first = (await search(words)).locator("a").first();
    assert.match((await first.getAttribute("href")) ?? "", /^\.\.\/(debugging|lessons\/)/, words);
  }
  const folded = "only the threads that have a value count";
  assert.equal(await page.locator("details:has-text('Show the fix') > p").getByText(folded).count(), 1);
  const teasers = await (await search(folded)).allTextContents();
  assert.ok(/histogram.*The fix/.test(teasers.join()) && !teasers.join().includes(folded), teasers.join());
});

test("the front page and the primer name no fix until the reader asks for the answer", async (t) => {
  for (const path of ["index.html", "primer.html"]) {
    const page = await open(t, path);
    assert.doesNotMatch(await page.locator("main").innerText(), /atomicAdd/);
    await page.getByText("Show the answer").press("Enter");
    assert.match(await page.locator("main").innerText(), /atomicAdd/);
  }
});

test("a diff is copied as the new code, and links to the whole file", async (t) => {
  const page = await open(t, "lessons/histogram.html", { permissions: ["clipboard-read"] });
  await page.getByText("Show half of the fix").click();
  const diff = page.locator("figure:has-text('buggy → tempting')");
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  const whole = source("kernels/histogram/tempting.cu");
  await diff.locator("code").focus();
  await diff.locator(".clip-button").click();
  const byButton = await clipboard();
  await diff.locator("code").selectText();
  await page.keyboard.press("Control+c");
  for (const copied of [byButton, await clipboard()])
    assert.ok(/atomicAdd/.test(copied) && whole.includes(copied), copied);
  await diff.locator("+ .whole a").click();
  assert.equal(await page.locator("pre").textContent(), whole);
});

test("the first tab offers to skip to the text, and arrows on a question stay in the chapter", async (t) => {
  const page = await open(t, "lessons/histogram.html");
  for (const key of ["Tab", "Enter", "Tab"]) await page.keyboard.press(key);
  assert.equal(await page.locator("main :focus").count(), 1);
  await page.evaluate(() => document.addEventListener("keydown", () => document.body.remove()));
  await page.locator(".answers button").first().press("ArrowRight");
  assert.equal(await page.locator(".answers :focus").count(), 1);
});

test("the install page works from nothing", async (t) => {
  const page = await open(t, "manual/install.html");
  const text = await page.locator("main").innerText();
  assert.ok(/rustup/.test(text) && /git clone/.test(text) && !/\bURL\b/.test(text));
});

test("the commands of both exercises work as typed, one after the other", async (t) => {
  const [page, cwd] = [await open(t, "lessons/max.html"), scratch(t)];
  const scripts = await page.locator(".exercise .language-sh").allTextContents();
  const env = { ...process.env, PATH: `${join(book, "../target/debug")}:${process.env.PATH}` };
  assert.equal(scripts.length, 2);
  for (const script of scripts) {
    // `watch` would wait for a save, so `check` stands in for it. Exit code 1 says that the starter fails.
    const ended = spawnSync("sh", ["-c", script.replace(" watch ", " check ")], { cwd, env, encoding: "utf8" });
    assert.equal(ended.status, 1, ended.stderr);
    rmSync(join(cwd, "workbook/steps.html"));
  }
});

test("a picture of sectors counts the bytes that the lanes want, and not whole words", async (t) => {
  const page = await open(t, "lessons/pitch.html");
  const wanted = (await page.locator("main").textContent())?.match(/for the \d+ that it wants/g);
  assert.deepEqual(new Set(wanted), new Set(["for the 32 that it wants"]));
});
