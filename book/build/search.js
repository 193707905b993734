// Makes the index for mdBook's search again, so that it finds a word inside a name such as `__shfl_down_sync`, puts the
// guide and the lessons before the manual, and finds the words in a chapter's folds without showing them.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { parse } from "node-html-parser";

/** A section's words go in the field for its kind of page, and a field has a weight. */
const FIELDS = { title: { boost: 2 }, guide: { boost: 40 }, lesson: { boost: 6 }, manual: { boost: 1 } };

const NO_TEXT = ".player, .workbench, script";

/** What a reader does not see until they ask. */
const FOLDED = "details > :not(summary)";

/** @param {string} site */
export function reindex(site) {
  const file = (/** @type {string} */ start) => join(site, readdirSync(site).find((it) => it.startsWith(start)) ?? "");
  const scope = /** @type {any} */ ({ search: {} });
  scope.window = scope;
  for (const script of ["elasticlunr", "searchindex"]) runInNewContext(readFileSync(file(script), "utf8"), scope);
  const { search, elasticlunr } = scope;

  const index = elasticlunr();
  for (const field of Object.keys(FIELDS)) index.addField(field);
  /** @type {Map<string, Map<string, string>[]>} */
  const pages = new Map();
  for (const [id, url] of search.doc_urls.entries()) {
    const [page, anchor] = url.split("#");
    const read = (/** @type {string} */ without) => sections(readFileSync(join(site, page), "utf8"), without);
    if (!pages.has(page)) pages.set(page, [read(NO_TEXT), read(`${NO_TEXT}, ${FOLDED}`)]);
    const [whole, body] = pages.get(page)?.map((texts) => texts.get(anchor)) ?? [];
    if (whole === undefined) continue;
    const { title, breadcrumbs } = search.index.documentStore.docs[id];
    const kind = page === "debugging.html" ? "guide" : page.startsWith("lessons/") ? "lesson" : "manual";
    index.addDoc({ id, title, [kind]: `${title} ${words(whole)}` });
    index.documentStore.docs[id] = { id, body, breadcrumbs };
  }
  Object.assign(search, { index, search_options: { bool: "AND", expand: true, fields: FIELDS } });
  writeFileSync(
    file("searchindex"),
    `Object.assign(window.search, JSON.parse(${JSON.stringify(JSON.stringify(search))}));`,
  );
}

/**
 * The text under each heading, by the heading's anchor.
 * @param {string} html
 * @param {string} without the elements to leave out
 */
function sections(html, without) {
  const main = parse(html, { blockTextElements: { script: true } }).querySelector("main");
  for (const unwanted of main?.querySelectorAll(without) ?? []) unwanted.remove();
  const found = new Map();
  let anchor = "";
  for (const element of main?.children ?? []) {
    const isHeading = /^H[1-3]$/.test(element.tagName);
    if (isHeading) anchor = element.id;
    const text = isHeading ? "" : parse(element.innerHTML.replace(/<\/(td|th|div|li|p|summary)>/g, " $&")).text;
    found.set(anchor, `${found.get(anchor) ?? ""} ${text}`.replace(/\s+/g, " ").trim());
  }
  return found;
}

/**
 * Each name whole, without its leading underscores, and in its parts.
 * @param {string} text
 */
function words(text) {
  const forms = (/** @type {string} */ word) => new Set([word, word.replace(/^_+/, ""), ...word.split("_")]);
  return (text.match(/[\p{L}\d_]+/gu) ?? []).flatMap((word) => [...forms(word)]).join(" ");
}
