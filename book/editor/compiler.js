// The worker that compiles a kernel to LLVM IR.

import { serve, unzip, wasmResponse } from "./worker.js";

serve(async (assets) => {
  const files = await unzip(assets.clangFiles);
  // clang's package fetches its own parts. They are here already, but for its C++ library, of which a kernel needs nothing.
  globalThis.fetch = async (url) => {
    const name = String(url).split("/").pop() ?? "";
    if (name === "llvm.core.wasm") return wasmResponse(assets.clang);
    return new Response(Uint8Array.from(files[name] ?? []), { headers: { "content-type": "application/wasm" } });
  };
  const { compile, headers } = await import("./clang.js");
  const include = headers(files);
  return ({ file, text }) => compile(file, text, include);
});
