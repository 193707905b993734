// Does exercises in the page, as a reader would.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratch, source, visitor, warplings } from "./visitor.js";

const [starter, fixed] = ["buggy", "fixed"].map((stage) => source(`kernels/histogram/${stage}.cu`));
const timeout = 900_000;

for (const browser of /** @type {const} */ (["chrome", "firefox"])) {
  test(`${browser}: from a starter to a race, a compile error, a pass, a reload and a download`, {
    timeout,
  }, async (t) => {
    const { page, root, network, texts, ...reader } = await visitor(t, browser);
    await page.goto(`${root}lessons/histogram.html`);
    assert.doesNotMatch(network.asked.join(), /editor|offline/, "a chapter that is only read loads no editor");
    await reader.openEditor("histogram");
    assert.equal(await reader.code(), starter);
    assert.doesNotMatch(network.asked.join(), /\.bin/, "the compiler waits for the first check");

    assert.match(await reader.check(), /^nondeterministic /);
    assert.deepEqual(await texts(".cm-line:has(.cm-lintRange-error)"), ["    row[staged[threadIdx.x]]++;"]);
    assert.match((await texts(".result")).join(), /two threads race on `partial\[1\]`.*warp instructions/s);
    await reader.press(".result .player .jump");
    assert.match((await texts(".result .player .marked")).join(), /row\[staged/);

    await reader.write(fixed.replace("atomicAdd", "atomicAd"));
    assert.match(await reader.check(), /^faulted It does not compile/);
    assert.match((await texts(".cm-line:has(.cm-lintRange-error)")).join("|"), /^ *atomicAd\([^|]*$/);

    await reader.write(fixed);
    assert.match(await reader.check(), /^correct /);
    assert.deepEqual(await texts(".cm-lintRange-error"), []);

    await page.waitForFunction(() => navigator.serviceWorker.controller);
    network.cuts = /./;
    await page.reload();
    await page.waitForSelector(".cm-line");
    assert.equal(await reader.code(), fixed);
    assert.match((await texts(".sidebar .done")).join("|"), /^[^|]*histogram[^|]*$/);
    assert.match(await reader.check(), /^correct /, "it works offline");

    const [{ zip, files }, folder] = [await reader.download(), scratch(t)];
    assert.equal(files["workbook/max.cu"], source("kernels/max/buggy.cu"));
    execFileSync("unzip", ["-q", zip], { cwd: folder });
    assert.match(warplings(join(folder, "workbook"), "check", "histogram"), /correct.*1 of \d+ done/s);
    mkdirSync(join(folder, "class"));
    renameSync(zip, join(folder, "class/ada.zip"));
    assert.match(warplings(folder, "grade", "class", "--lesson", "histogram"), /^ada: (\d+) \/ \1$/m);
  });
}

test("the editor in trouble, and its other uses", { timeout }, async (t) => {
  const { page, root, network, texts, ...reader } = await visitor(t, "chrome");
  await page.setViewport({ width: 360, height: 740 });
  await reader.openEditor("histogram");
  const mine = `${starter}// <img src=x onerror="throw 1"> é\n`;

  await t.test("a failed download says so and loses nothing, and the next check tries again", async () => {
    await reader.write(mine);
    network.cuts = /judge-.*\.bin/;
    assert.match(await reader.check(), /could not be downloaded/);
    assert.equal(await reader.code(), mine);
    network.cuts = /^$/;
    assert.match(await reader.check(), /^nondeterministic /);
    assert.equal(network.asked.filter((path) => /clang-.*\.bin/.test(path)).length, 1);
  });

  await t.test("the result fits a phone", async () => {
    for (const summary of await page.$$(".workbench details:not([open]) > summary")) await summary.press("Enter");
    assert.equal(await page.$eval(".content", (it) => it.scrollWidth - it.clientWidth), 0);
  });

  await t.test("other sizes and seeds make the race come and go, and pass nothing", async () => {
    const attempt = async (/** @type {string} */ threads, button = ".trial button") => {
      await page.locator(".trial [name=threads]").fill(threads);
      await reader.press(button);
      return reader.outcome();
    };
    assert.match(await attempt("1"), /^correct .*Only Check/);
    assert.deepEqual(await texts(".done"), []);
    assert.match(await attempt("0"), /cannot run with these sizes .*`ceil_div`/);
    const outputs = new Set();
    for (let seed = 0; seed < 6; seed++) {
      assert.match(await attempt("4", ".trial .next"), /^wrong /);
      outputs.add((await texts(".result .report"))[0]?.match(/\(seed \d+\) +([\d |]+)/)?.[1]);
    }
    assert.ok(outputs.size > 1, [...outputs].join());
  });

  await t.test("an endless loop is a hang, and a check can be stopped", async () => {
    await reader.write(fixed.replace("__syncthreads();", "for (;;) partial[0] += values[0];"));
    await reader.press(".check");
    await page.waitForFunction(() => document.querySelector(".status")?.textContent === "Running.");
    await reader.press(".check");
    assert.equal(await reader.outcome(), "Stopped.");
    await reader.write(fixed.replace("__syncthreads();", "while (*(volatile int*)values >= 0) {}"));
    assert.match(await reader.check(), /^faulted /);
    assert.match((await texts(".result")).join(), /error\[hang\]/);
  });

  await t.test("a shared kernel stays text, and replaces the reader's own only on request", async () => {
    const shared = starter.replace("]]++;", ']]++; printf("<img src=x>"); // </script><img src=x> é');
    await reader.write(shared);
    await reader.press(".share");
    const link = await page.$eval(".link input", (field) => field.value);
    await reader.write(mine);
    await page.goto(`${root}index.html`);
    await page.goto(link);
    await page.waitForSelector(".shared:not([hidden])");
    assert.equal(await reader.code(), shared);
    assert.match(await reader.check(), /^nondeterministic /);
    assert.match((await texts(".result")).join(), /printed:\n<img src=x>/);
    assert.deepEqual(await texts(".workbench img:not(.cm-widgetBuffer)"), []);
    await reader.press(".dismiss");
    assert.equal(await reader.code(), mine);
    await page.goto(`${link}%`);
    await page.waitForFunction(() => document.querySelector(".status")?.textContent?.includes("link is damaged"));
    assert.equal(await reader.code(), mine);
  });

  await t.test("the second exercise has its own text, rules, mark and link, and is in the workbook", async () => {
    const [throughMemory, shuffles] = ["syncwarp", "fixed"].map((stage) => source(`kernels/warp/${stage}.cu`));
    await page.evaluate(() => localStorage.clear());
    await page.goto(`${root}index.html`);
    await reader.openEditor("write/warp");
    assert.equal(await reader.code(), "");
    await reader.write(throughMemory);
    assert.match(await reader.check(), /^slow /);
    await reader.write(shuffles);
    assert.match(await reader.check(), /^correct /);
    assert.deepEqual([(await texts(".sidebar .written")).length, await texts(".done")], [1, []]);
    const { files } = await reader.download();
    assert.equal(files["workbook/write/warp.cu"], shuffles);
    assert.equal(files["workbook/warp.cu"], source("kernels/warp/buggy.cu"));

    await reader.press(".share");
    const link = await page.$eval(".link input", (field) => field.value);
    await page.evaluate(() => localStorage.clear());
    await page.goto(`${root}index.html`);
    await page.goto(link);
    await page.waitForSelector(".second[open] .shared:not([hidden])");
    assert.equal(await reader.code(), shuffles);
  });

  await t.test("what this release stores still opens, and what a later one stored is not overwritten", async () => {
    const key = "warplings /a/course/ max.cu";
    for (const [version, isSaved] of [
      [1, true],
      [2, false],
    ]) {
      await page.evaluate((key, it) => localStorage.setItem(key, it), key, `{"version":${version},"text":"a"}`);
      await page.goto(`${root}lessons/max.html`);
      await page.waitForSelector(".cm-line");
      assert.equal(await reader.code(), "a");
      await reader.write("b");
      assert.equal(await page.evaluate((key) => localStorage.getItem(key)?.includes('"b"'), key), isSaved);
      assert.equal((await texts(".unsaved[hidden]")).length === 1, isSaved);
    }
  });
});
