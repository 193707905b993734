// What `build/editor.js` fills in.

/** The large files, each with a name that changes with its contents. */
declare const ASSETS: Record<"clang" | "clangFiles" | "judge" | "course", { file: string; bytes: number }>;

/** The files to keep for use offline, by their paths in the site, and a digest of them all. */
declare const OFFLINE: { files: string[]; digest: string };

// esbuild gives these files as text.
declare module "*.css" {
  const text: string;
  export default text;
}
declare module "*.html" {
  const text: string;
  export default text;
}
