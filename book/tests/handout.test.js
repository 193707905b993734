// Publishes a teacher's own course, and does its exercise.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { unzipSync } from "fflate";
import { book, readTree } from "../build/files.js";
import { scratch, visitor, warplings } from "./visitor.js";

test("a handout's site judges its lesson, and holds no solution", { timeout: 900_000 }, async (t) => {
  const folder = scratch(t);
  const [course, handout, site] = ["course", "handout", "site"].map((name) => join(folder, name));
  const publish = (/** @type {string} */ from, to = site) =>
    spawnSync("node", [join(book, "build/site.js"), "--handout", from, "--output", to], { encoding: "utf8" });
  warplings(folder, "course", "new", course);
  warplings(course, "course", "handout", "--output", handout);
  assert.match(publish(course).stderr, /is not a handout/);
  assert.match(publish(handout, course).stderr, /holds other files/);
  const built = publish(handout);
  assert.equal(built.status, 0, built.stderr);

  for (const [path, bytes] of Object.entries(readTree(site)).filter(([path]) => !path.startsWith("editor/clang"))) {
    const parts = bytes[0] === 0x50 ? Object.values(unzipSync(bytes)) : [bytes[0] === 0x1f ? gunzipSync(bytes) : bytes];
    assert.ok(!/atomicAdd\((total|&amp;|&row)|__global__ void serial/.test(Buffer.concat(parts).toString()), path);
  }

  const reader = await visitor(t, "chrome", site);
  await reader.openEditor("climb");
  await reader.write(readFileSync(join(course, "kernels/climb/fixed.cu"), "utf8"));
  assert.match(await reader.check(), /^correct .*only the public inputs/);
  execFileSync("unzip", ["-q", (await reader.download()).zip], { cwd: folder });
  assert.match(warplings(join(folder, "workbook"), "check", "climb"), /correct/);
});
