// Compiles with the page's clang for the Rust tests: a list of `[file, text]` as JSON in, and the results out.

import { json } from "node:stream/consumers";
import { readTree } from "../../build/files.js";
import { compile, headers } from "../../editor/clang.js";

const include = headers(readTree(new URL("../../editor/include", import.meta.url)));
const results = [];
for (const [file, text] of /** @type {[string, string][]} */ (await json(process.stdin))) {
  results.push(await compile(file, text, include));
}
process.stdout.write(JSON.stringify(results));
