// The worker that lowers a kernel's IR and runs the lesson on it. `judge/src/exports.rs` is the other side.

import { serve, unzip, wasmResponse } from "./worker.js";

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(bytes: number) => number} input
 * @property {(pathBytes: number) => void} add_file
 * @property {() => void} check
 */

serve(async (assets) => {
  /** @type {{Ok?: unknown, Err?: string}} */
  let reply = {};
  const view = (/** @type {number} */ start, /** @type {number} */ bytes) =>
    new Uint8Array(judge.memory.buffer, start >>> 0, bytes);
  const page = {
    progress: (/** @type {number[]} */ ...progress) => postMessage({ progress }),
    reply(/** @type {number} */ start, /** @type {number} */ bytes) {
      reply = JSON.parse(new TextDecoder().decode(view(start, bytes)));
    },
  };
  const { instance } = await WebAssembly.instantiateStreaming(wasmResponse(assets.judge), { page });
  const judge = /** @type {Exports} */ (/** @type {unknown} */ (instance.exports));

  /** Writes the next call's input, and gives the length of its text. */
  function write(/** @type {string} */ text, /** @type {Uint8Array} */ more = new Uint8Array()) {
    const head = new TextEncoder().encode(text);
    const room = view(judge.input(head.length + more.length), head.length + more.length);
    room.set(head);
    room.set(more, head.length);
    return head.length;
  }

  for (const [path, bytes] of Object.entries(await unzip(assets.course))) judge.add_file(write(path, bytes));
  return (request) => {
    reply = {};
    write(JSON.stringify(request));
    try {
      judge.check();
    } catch (trap) {
      reply.Err ??= `the simulator stopped, perhaps for lack of memory (${trap})`;
    }
    if (reply.Err) throw new Error(reply.Err);
    return reply.Ok;
  };
});
