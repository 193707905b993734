// A kernel in a link. It goes after the `#`, which a browser never sends to the server.

/** `theme/site.js` looks for this too. The number is the version of the link's form. */
const prefix = (/** @type {string} */ exercise) => `#kernel-1=${exercise}:`;

/** Longer links are cut by mail and chat programs. */
const MOST_BYTES = 32_000;

/**
 * @param {string} exercise
 * @param {string} text
 */
export function linkTo(exercise, text) {
  const bytes = new TextEncoder().encode(text);
  if (bytes.length > MOST_BYTES) throw new Error("a link holds at most 32 kB. Download the workbook and send the file");
  const code = btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
  return location.origin + location.pathname + prefix(exercise) + code;
}

/**
 * The kernel in the page's address, if there is one for this exercise.
 * @param {string} exercise
 */
export function sharedText(exercise) {
  if (!location.hash.startsWith(prefix(exercise))) return undefined;
  try {
    const code = atob(location.hash.slice(prefix(exercise).length).replaceAll("-", "+").replaceAll("_", "/"));
    return new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.from(code, (byte) => byte.charCodeAt(0)));
  } catch {
    throw new Error("the kernel in this link is damaged. Ask for the link again");
  }
}
