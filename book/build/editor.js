// Adds the editor to a built book: its scripts, the compiler, the judge, the course and the workbook.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { zipSync } from "fflate";
import { book, readTree, run } from "./files.js";

/** @typedef {Record<string, Uint8Array>} Files */

const digest = (/** @type {Uint8Array} */ bytes) => createHash("sha256").update(bytes).digest("hex").slice(0, 16);

/** With a fixed date, so that the same files keep the same name, and stay in readers' caches. */
const zip = (/** @type {Files} */ files) => zipSync(files, { mtime: new Date(2020, 0) });

/** `WASM_CARGO` names a cargo that has the target, where the usual one has not. */
function judge() {
  const options = "--locked --lib --package warplings-judge --profile page --target wasm32-unknown-unknown";
  const more = ["--target-dir", "target/wasm", "--config", 'build.rustflags=["-Ctarget-feature=+simd128"]'];
  run(process.env.WASM_CARGO ?? "cargo", ["build", ...options.split(" "), ...more]);
  return readFileSync(join(book, "../target/wasm/wasm32-unknown-unknown/page/warplings_judge.wasm"));
}

/**
 * @param {string} site
 * @param {Files} course
 * @param {Files} workbook
 */
export async function addEditor(site, course, workbook) {
  const folder = join(site, "editor");
  const llvm = (/** @type {string} */ name) => readFileSync(join(book, "node_modules/@yowasp/clang/gen", name));
  const glue = [2, 3, 4].map((part) => `llvm.core${part}.wasm`).map((name) => [name, llvm(name)]);
  const contents = {
    clang: gzipSync(llvm("llvm.core.wasm")),
    clangFiles: zip({ ...readTree(join(book, "editor/include")), ...Object.fromEntries(glue) }),
    judge: gzipSync(judge()),
    course: zip(course),
  };
  mkdirSync(folder);
  // As `.bin`, since a server may send a `.gz` for the browser to unpack, which would spoil the count of bytes.
  const assets = Object.entries(contents).map(([name, bytes]) => {
    const file = `${name}-${digest(bytes)}.bin`;
    writeFileSync(join(folder, file), bytes);
    return [name, { file, bytes: bytes.length }];
  });
  const inFolder = Object.entries(workbook).map(([path, bytes]) => [`workbook/${path}`, bytes]);
  writeFileSync(join(folder, "workbook.zip"), zip(Object.fromEntries(inFolder)));
  writeFileSync(join(folder, "licences.txt"), licences());
  await build({
    entryPoints: ["main", "compiler", "judge"].map((name) => join(book, `editor/${name}.js`)),
    outdir: folder,
    bundle: true,
    minify: true,
    format: "esm",
    external: ["node:*"],
    loader: { ".css": "text", ".html": "text" },
    define: { ASSETS: JSON.stringify(Object.fromEntries(assets)) },
  });
}

/** The terms of the packages that the site hands on. */
function licences() {
  const bundled = ["@codemirror/view", "@lezer/common", "fflate"];
  const texts = bundled.map((name) => `${name}\n\n${readFileSync(join(book, "node_modules", name, "LICENSE"))}`);
  const clang =
    "clang, as built by the YoWASP project\n\nApache 2.0 with LLVM exceptions: https://llvm.org/LICENSE.txt\n";
  return [clang, ...texts].join("\n\n");
}

/**
 * Adds the service worker, which lists all that the site then holds.
 * @param {string} site
 */
export async function addOfflineCopy(site) {
  const isWanted = (/** @type {string} */ path) => !/^\.|^print\.html$|^searchindex|^kernels|\.bin$/.test(path);
  const kept = Object.entries(readTree(site)).filter(([path]) => isWanted(path));
  const offline = { files: kept.map(([path]) => path), digest: digest(Buffer.concat(kept.map(([, bytes]) => bytes))) };
  const entryPoints = [join(book, "editor/offline.js")];
  await build({ entryPoints, outdir: site, bundle: true, define: { OFFLINE: JSON.stringify(offline) } });
}
