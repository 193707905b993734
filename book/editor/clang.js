// Runs clang, built as WebAssembly, on a kernel. The page's worker and the tests both compile through this.

import { Exit, runLLVM } from "@yowasp/clang";
import names from "./headers.json" with { type: "json" };

/** @typedef {import("@yowasp/clang").Tree} Tree */
/** @typedef {Record<string, Uint8Array>} Files */
/** @typedef {{ir: string | null, messages: string}} Compiled */

const OPTIONS = [
  "-x cuda -std=c++17 -fcuda-is-device -triple nvptx64-nvidia-cuda -aux-triple x86_64-unknown-linux-gnu",
  "-target-cpu sm_80 -target-feature +ptx80 -fgnuc-version=4.2.1 -fdeclspec -fno-threadsafe-statics",
  "-nostdsysteminc -nobuiltininc -isystem /include -include prelude.h",
  "-emit-llvm -discard-value-names -debug-info-kind=line-tables-only -gno-column-info",
  "-w -ferror-limit 20 -fno-caret-diagnostics",
  // As nvcc does, so that the same loops unroll, the same arrays stay in registers and the same sums are fused.
  "-O3 -funroll-loops -ffp-contract=on -fno-jump-tables -mllvm -inline-threshold=10000 -mllvm -replexitval=never",
  "-mllvm -unroll-threshold=5000 -mllvm -unroll-full-max-count=64",
  // The optimiser must not use undefined behaviour to remove a fault before the simulator can see it.
  "-relaxed-aliasing -fno-finite-loops -fno-strict-return -no-enable-noundef-analysis -fno-delete-null-pointer-checks",
  // Nor may it merge the accesses of two lines.
  "-mllvm -simplifycfg-hoist-common=false -mllvm -simplifycfg-sink-common=false -mllvm -pick-merged-source-locations",
  // Nor load what the source loads only under a condition, which could race. It refrains for ThreadSanitizer's sake,
  // so that is turned on, with all that it would add turned off.
  "-fsanitize=thread -mllvm -tsan-instrument-memory-accesses=0 -mllvm -tsan-instrument-func-entry-exit=0",
  "-mllvm -tsan-instrument-atomics=0 -mllvm -tsan-instrument-memintrinsics=0",
].flatMap((line) => line.split(" "));

/**
 * The headers that a kernel may include, by their paths. `headers.json` says which of ours stands for each.
 * @param {Files} files those of `include/`
 * @returns {Files}
 */
export function headers(files) {
  const aliases = Object.entries(names).map(([name, ours]) => [name, new TextEncoder().encode(`#include <${ours}>\n`)]);
  return { ...Object.fromEntries(aliases), ...files };
}

/**
 * Puts files in folders, as clang's file system wants them.
 * @param {Record<string, Uint8Array | string>} files
 */
function tree(files) {
  /** @type {Tree} */
  const root = {};
  for (const [path, contents] of Object.entries(files)) {
    const names = path.split("/");
    let folder = root;
    for (const name of names.slice(0, -1)) {
      folder[name] ??= {};
      folder = /** @type {Tree} */ (folder[name]);
    }
    folder[names[names.length - 1]] = contents;
  }
  return root;
}

/**
 * Gives NVPTX LLVM IR, or none if the source has errors, and what clang said.
 * @param {string} file
 * @param {string} text
 * @param {Files} include
 * @returns {Promise<Compiled>}
 */
export async function compile(file, text, include) {
  const decoder = new TextDecoder();
  let messages = "";
  const stderr = (/** @type {Uint8Array | null} */ bytes) => {
    messages += decoder.decode(bytes ?? undefined, { stream: true });
  };
  try {
    const command = ["clang", "-cc1", ...OPTIONS, "-o", "ir", file];
    const inputs = { ...tree({ [file]: text }), include: tree(include) };
    const files = await runLLVM(command, inputs, { stderr, decodeASCII: false, fetchProgress() {} });
    return { ir: decoder.decode(/** @type {Uint8Array} */ (files?.ir)), messages };
  } catch (error) {
    if (error instanceof Exit) return { ir: null, messages };
    throw error;
  }
}
