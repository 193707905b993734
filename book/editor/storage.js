// The reader's work, in the browser's local storage. `theme/site.js` reads it too, to mark the lessons that are done.

const VERSION = 1;

/**
 * @typedef {object} Work
 * @property {string} [text] what is in the editor
 * @property {string} [passed] the text that last passed
 */

/** Several courses may share a host, and so a storage. */
const key = (/** @type {string} */ file) => `warplings ${new URL("..", import.meta.url).pathname} ${file}`;

/**
 * @param {string} file
 * @returns {Work & {version?: number}}
 */
export function read(file) {
  try {
    const work = JSON.parse(localStorage.getItem(key(file)) ?? "{}");
    return typeof work.text === "string" ? work : {};
  } catch {
    return {};
  }
}

/**
 * Changes the work on one file, and says whether that was stored. What a later release stored is left as it is.
 * @param {string} file
 * @param {Work} change
 */
export function write(file, change) {
  const before = read(file);
  if ((before.version ?? VERSION) > VERSION) return false;
  try {
    localStorage.setItem(key(file), JSON.stringify({ ...before, ...change, version: VERSION }));
  } catch {
    return false;
  }
  dispatchEvent(new Event("stored"));
  return true;
}
