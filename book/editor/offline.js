// The service worker that keeps the site for use offline. Only a reader who has checked a kernel gets it.

const worker = /** @type {any} */ (self);
const prefix = `warplings pages ${worker.registration.scope} `;
const name = prefix + OFFLINE.digest;

worker.addEventListener("install", (/** @type {any} */ event) => {
  const requests = OFFLINE.files.map((file) => new Request(file, { cache: "no-cache" }));
  event.waitUntil(caches.open(name).then((cache) => cache.addAll(requests)));
  worker.skipWaiting();
});

worker.addEventListener("activate", (/** @type {any} */ event) => event.waitUntil(takeOver()));

async function takeOver() {
  for (const other of await caches.keys()) {
    if (other.startsWith(prefix) && other !== name) await caches.delete(other);
  }
  await worker.clients.claim();
}

// The network comes first, so a reader who is online never sees an old release.
worker.addEventListener("fetch", (/** @type {any} */ event) => {
  const path = new URL(event.request.url).pathname.replace(/\/$/, "/index.html");
  if (!OFFLINE.files.some((file) => path.endsWith(`/${file}`))) return;
  const kept = async () => (await caches.match(path, { cacheName: name })) ?? Response.error();
  event.respondWith(fetch(event.request).catch(kept));
});
