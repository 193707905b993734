// Both ends of a worker that does one job at a time and can be stopped at any moment.

import { unzipSync } from "fflate";

/** @typedef {import("./assets.js").Assets} Assets */
/** @typedef {(done: number, of: number) => void} OnProgress */

export class Helper {
  /** @type {Worker | undefined} */
  #worker;
  #url;

  /** @param {URL} url */
  constructor(url) {
    this.#url = url;
  }

  /**
   * Starts the worker if need be, and gives its answer. After a failure or a stop, the next job gets a new worker.
   * @param {Assets} assets
   * @param {unknown} request
   * @param {AbortSignal} signal
   * @param {OnProgress} onProgress
   * @returns {Promise<any>}
   */
  async ask(assets, request, signal, onProgress = () => {}) {
    signal.throwIfAborted();
    this.#worker ??= new Worker(this.#url, { type: "module" });
    const worker = this.#worker;
    try {
      return await new Promise((resolve, reject) => {
        signal.addEventListener("abort", () => reject(signal.reason));
        worker.onerror = () => reject(new Error("a part of the page could not be loaded"));
        worker.onmessage = ({ data }) => {
          if ("progress" in data) onProgress(data.progress[0], data.progress[1]);
          else if ("error" in data) reject(new Error(data.error));
          else resolve(data.answer);
        };
        worker.postMessage({ assets, request });
      });
    } catch (error) {
      worker.terminate();
      this.#worker = undefined;
      throw error;
    }
  }
}

/**
 * The worker's end.
 * @param {(assets: Assets) => Promise<(request: any) => unknown>} start gives the function that does a job
 */
export function serve(start) {
  /** @type {ReturnType<typeof start> | undefined} */
  let started;
  self.onmessage = async ({ data }) => {
    try {
      started ??= start(data.assets);
      postMessage({ answer: await (await started)(data.request) });
    } catch (error) {
      postMessage({ error: error instanceof Error ? error.message : String(error) });
    }
  };
}

/** @param {Blob} gzipped */
export function wasmResponse(gzipped) {
  const bytes = gzipped.stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(bytes, { headers: { "content-type": "application/wasm" } });
}

/** @param {Blob} zip */
export async function unzip(zip) {
  return unzipSync(new Uint8Array(await zip.arrayBuffer()));
}
