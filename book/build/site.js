// Builds the whole site. `npm run site` runs this, and manual/browser.md describes its options.

import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { addEditor, addOfflineCopy } from "./editor.js";
import { book, buildWarplings, readTree, run } from "./files.js";
import { reindex } from "./search.js";

const scratch = mkdtempSync(join(tmpdir(), "warplings-site-"));
try {
  await build(parseArgs({ options: { handout: { type: "string" }, output: { type: "string" } } }).values);
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true });
}

/** @param {{handout?: string, output?: string}} options */
async function build({ handout, output }) {
  // npm runs a script in the package's folder.
  const given = (/** @type {string} */ path) => resolve(process.env.INIT_CWD ?? ".", path);
  const site = output ? given(output) : join(book, "site");
  if (output && existsSync(site) && !existsSync(join(site, "offline.js")) && Object.keys(readTree(site)).length > 0) {
    throw new Error(`${output} holds other files, which would be deleted; name a new folder or an earlier site`);
  }
  const workbook = join(scratch, "workbook");
  const course = handout ? copyHandout(given(handout), join(workbook, "course")) : join(book, "..");
  run(buildWarplings(), ["init", workbook, ...(handout ? ["--course", course] : [])]);
  const [packedCourse, packedWorkbook] = [courseFiles(course), readTree(workbook)];
  run("mdbook", ["build", handout ? bookOf(course) : book, "--dest-dir", site]);
  reindex(site);
  // Chapters link to these where they show only part of a kernel.
  for (const [path, bytes] of Object.entries(packedCourse).filter(([path]) => path.endsWith(".cu"))) {
    mkdirSync(dirname(join(site, path)), { recursive: true });
    writeFileSync(join(site, `${path}.txt`), bytes);
  }
  await addEditor(site, packedCourse, packedWorkbook);
  await addOfflineCopy(site);
  console.log(`The site is in ${site}.`);
}

/**
 * The files that make up a course, by their paths within it.
 * @param {string} course
 */
function courseFiles(course) {
  const tops = ["lessons", "kernels", "snapshots"];
  const within = (/** @type {string} */ top) =>
    Object.entries(readTree(join(course, top))).map(([path, bytes]) => [`${top}/${path}`, bytes]);
  return Object.fromEntries(tops.flatMap(within).filter(([path]) => !String(path).endsWith("/chapter.md")));
}

/**
 * Only a handout is published, since `warplings course handout` is what leaves the solutions out.
 * @param {string} from
 * @param {string} to
 */
function copyHandout(from, to) {
  const index = join(from, "lessons/course.toml");
  if (!existsSync(index) || !/^handout = true$/m.test(readFileSync(index, "utf8"))) {
    throw new Error(`${from} is not a handout; make one with \`warplings course handout --output DIR\``);
  }
  for (const top of ["lessons", "kernels", "snapshots"]) cpSync(join(from, top), join(to, top), { recursive: true });
  return to;
}

/**
 * Makes a book in a handout, with our settings and theme, and with only the list of lessons for its own pages.
 * @param {string} course
 */
function bookOf(course) {
  const root = join(course, "book");
  mkdirSync(join(root, "src"), { recursive: true });
  cpSync(join(book, "theme"), join(root, "theme"), { recursive: true, dereference: true });
  const title = readFileSync(join(course, "lessons/course.toml"), "utf8").match(/^title = .*$/m)?.[0] ?? "";
  const settings = readFileSync(join(book, "book.toml"), "utf8")
    .replace(/^title = .*\ndescription = .*$/m, () => title)
    .replace("cargo run", () => `cargo run --manifest-path '${join(book, "../Cargo.toml")}'`);
  writeFileSync(join(root, "book.toml"), settings);
  writeFileSync(join(root, "src/SUMMARY.md"), "[The lessons](course.md)\n");
  writeFileSync(join(root, "src/course.md"), "# The lessons\n\n{{#course}}\n");
  return root;
}
