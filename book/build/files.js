// What the steps of the build share: the book's folder, reading folders whole, and running tools.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";

export const book = fileURLToPath(new URL("..", import.meta.url));

/**
 * Every file under a folder, by its path from there, in order.
 * @param {string | URL} folder
 * @returns {Record<string, Uint8Array>}
 */
export function readTree(folder) {
  const root = folder instanceof URL ? fileURLToPath(folder) : folder;
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => relative(root, join(entry.parentPath, entry.name))).sort();
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path))]));
}

/** Builds `warplings` together with the preprocessor, so that their library is compiled once, and gives its path. */
export function buildWarplings() {
  const messages = run(
    "cargo",
    "build --locked --workspace --bins --message-format json-render-diagnostics".split(" "),
  );
  const built = messages.split("\n").map((line) => JSON.parse(line || "{}"));
  return /** @type {string} */ (built.find((it) => it.executable && it.target.name === "warplings").executable);
}

/**
 * Runs a program in the checkout, with its errors shown, and gives its output.
 * @param {string} program
 * @param {string[]} args
 */
export function run(program, args) {
  const cwd = join(book, "..");
  return execFileSync(program, args, {
    cwd,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: 1 << 26,
  });
}
