// Fetches the compiler, the judge and the course once, and keeps them in the browser's cache.

/** @typedef {Record<keyof typeof ASSETS, Blob>} Assets */

const assets = Object.entries(ASSETS).map(([name, { file, bytes }]) => ({
  name,
  bytes,
  url: new URL(file, import.meta.url).href,
}));

export const totalBytes = assets.reduce((sum, asset) => sum + asset.bytes, 0);

/** There is no cache on a site without HTTPS, or in some private windows. Each visit then fetches the files again. */
const cache = Promise.resolve(globalThis.caches?.open(`warplings ${new URL(".", import.meta.url)}`)).catch(() => {});

export async function areCached() {
  const found = await Promise.all(assets.map(async ({ url }) => (await cache)?.match(url)));
  return found.every(Boolean);
}

/**
 * @param {(bytes: number, of: number) => void} onProgress is called only if something has to be fetched
 * @param {AbortSignal} signal
 * @returns {Promise<Assets>}
 */
export async function load(onProgress, signal) {
  const kept = await Promise.all(assets.map(async ({ url }) => (await (await cache)?.match(url))?.blob()));
  const wanted = assets.reduce((sum, asset, index) => sum + (kept[index] ? 0 : asset.bytes), 0);
  let done = 0;
  const count = (/** @type {number} */ bytes) => {
    done += bytes;
    onProgress(done, wanted);
  };
  const blobs = [];
  for (const [index, asset] of assets.entries()) {
    blobs.push([asset.name, kept[index] ?? (await download(asset, count, signal))]);
  }
  // A file's name changes with its contents, so any other file is of an earlier release.
  for (const request of (await (await cache)?.keys()) ?? []) {
    if (!assets.some(({ url }) => url === request.url)) await (await cache)?.delete(request);
  }
  return Object.fromEntries(blobs);
}

/**
 * @param {{url: string, bytes: number}} asset
 * @param {(bytes: number) => void} count
 * @param {AbortSignal} signal
 */
async function download({ url, bytes }, count, signal) {
  count(0);
  const response = await fetch(url, { signal, cache: "no-store" });
  if (response.status === 404) throw new Error("the site has probably been updated, so reload this page");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const counter = new TransformStream({
    transform(chunk, next) {
      count(chunk.length);
      next.enqueue(chunk);
    },
  });
  const blob = await new Response(response.body?.pipeThrough(counter)).blob();
  if (blob.size !== bytes) throw new Error("the file did not arrive whole");
  // A full disk costs only another download.
  await (await cache)?.put(url, new Response(blob)).catch(() => {});
  return blob;
}
