// The workbook that `warplings init` made when the site was built. It has the starters, and the reader's work goes into it.

import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { read } from "./storage.js";

/** What every path in the zip starts with. */
const FOLDER = "workbook/";

export class Workbook {
  #files;

  /** @param {Record<string, Uint8Array>} files */
  constructor(files) {
    this.#files = files;
  }

  static async fetch() {
    const response = await fetch(new URL("workbook.zip", import.meta.url));
    return new Workbook(unzipSync(new Uint8Array(await response.arrayBuffer())));
  }

  /**
   * A second exercise's file holds only a comment on where its task is, which is not true in the page.
   * @param {string} file
   */
  starter(file) {
    return file.startsWith("write/") ? "" : strFromU8(this.#files[`${FOLDER}${file}`]);
  }

  /**
   * Has the browser save it, with the reader's text in the place of each starter.
   * @param {Record<string, string>} unsaved files whose text is not in the storage
   */
  download(unsaved) {
    const entries = Object.entries(this.#files).map(([path, bytes]) => {
      const file = path.slice(FOLDER.length);
      const text = unsaved[file] ?? read(file).text;
      return [path, text === undefined ? bytes : strToU8(text)];
    });
    const zip = new Blob([Uint8Array.from(zipSync(Object.fromEntries(entries)))], { type: "application/zip" });
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(zip), download: "workbook.zip" }).click();
  }
}
