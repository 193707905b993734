// Takes a kernel from its text to its verdict: fetches the tools if need be, compiles, and judges.

import { areCached, load } from "./assets.js";
import { Helper } from "./worker.js";

/** @typedef {{case: string, sizes: Record<string, number>, seed: number}} Trial */
/** @typedef {{file: string, line: number, column: number, label: string}} Location */
/** @typedef {{kind: string, severity: "error" | "warning", message: string, locations: Location[]}} Finding */
/** @typedef {[name: string, sizes: Record<string, number>][]} Cases */
/**
 * @typedef {{verdict: string | null, passed: boolean, findings: Finding[], cases: Cases, headline: string,
 *   details: string}} Checked
 */
/** @typedef {(doing: string, share?: number) => void} OnStep */

const compiler = new Helper(new URL("compiler.js", import.meta.url));
const judge = new Helper(new URL("judge.js", import.meta.url));

/** @type {import("./assets.js").Assets | undefined} */
let assets;

/** A worker does one job at a time, so each check waits for what came before it. */
let queue = Promise.resolve();

/** @param {number} bytes */
export const megabytes = (bytes) => `${Math.max(1, Math.round(bytes / 1e6))} MB`;

/**
 * @param {{exercise: string, file: string, text: string, trial?: Trial}} request
 * @param {AbortSignal} signal
 * @param {OnStep} onStep
 * @returns {Promise<Checked>}
 */
export function check(request, signal, onStep) {
  onStep("Compiling.");
  const checked = queue.then(async () => {
    assets ??= await fetchTools(signal, onStep);
    onStep("Compiling.");
    const compiled = await compiler.ask(assets, request, signal);
    onStep("Running.");
    return judge.ask(assets, { ...request, compiled }, signal, (done, of) => onStep("Running.", done / of));
  });
  queue = checked.catch(() => {});
  return checked;
}

/** Starts the compiler while the reader types, if that costs no download. Its first kernel takes it much the longest. */
export function warmUp() {
  const [signal, text] = [new AbortController().signal, "__global__ void k(int* p) { while (*p) atomicAdd(p, 1); }"];
  const warm = queue.then(async () => {
    if (assets || !(await areCached())) return;
    assets = await fetchTools(signal, () => {});
    await compiler.ask(assets, { file: "k.cu", text }, signal);
  });
  queue = warm.catch(() => {});
}

/**
 * @param {AbortSignal} signal
 * @param {OnStep} onStep
 */
async function fetchTools(signal, onStep) {
  try {
    const tools = await load((done, of) => onStep(`Downloading the compiler (${megabytes(of)}).`, done / of), signal);
    // Without it, everything but a visit offline still works.
    navigator.serviceWorker?.register(new URL("../offline.js", import.meta.url)).catch(() => {});
    return tools;
  } catch (error) {
    const why = error instanceof Error ? error.message : error;
    throw new Error(`the compiler could not be downloaded (${why}). Check your connection, and try again`);
  }
}
