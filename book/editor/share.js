// A kernel in a link. It goes after the `#`, which a browser never sends to the server.

const PREFIX = "#kernel-1=";

/** Longer links are cut by mail and chat programs. */
const MOST_BYTES = 32_000;

/** @param {string} text */
export function linkTo(text) {
  const bytes = new TextEncoder().encode(text);
  if (bytes.length > MOST_BYTES) throw new Error("a link holds at most 32 kB. Download the workbook and send the file");
  const code = btoa(String.fromCharCode(...bytes));
  return (
    location.origin + location.pathname + PREFIX + code.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")
  );
}

/** The kernel in the page's address, if there is one. */
export function sharedText() {
  if (!location.hash.startsWith(PREFIX)) return undefined;
  try {
    const code = atob(location.hash.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    return new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.from(code, (byte) => byte.charCodeAt(0)));
  } catch {
    throw new Error("the kernel in this link is damaged. Ask for the link again");
  }
}
