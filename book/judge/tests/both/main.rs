//! Holds the page's compiler to nvcc. These tests need Node.js, `npm ci` in `book/`, and nvcc.

mod language;
mod lessons;
mod refusals;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use rayon::prelude::*;
use warplings::KernelFile;
use warplings::toolchain::{Cache, Choice, Options, Source, Toolchain};
use warplings_judge::Compiled;

fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Compiles each `(file, text)` as the page does.
fn by_clang(sources: &[(String, String)]) -> Vec<KernelFile> {
    // Starting clang costs more than compiling does, so each core starts it once.
    let batch = |sources: &[(String, String)]| {
        let mut node = Command::new("node");
        node.arg(checkout("book/judge/tests/compile.js")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut node = node.spawn().expect("Node.js is installed");
        serde_json::to_writer(node.stdin.take().unwrap(), sources).unwrap();
        let output = node.wait_with_output().unwrap();
        let compiled: Vec<Compiled> = serde_json::from_slice(&output.stdout).expect("`npm ci` has been run in book/");
        compiled.iter().zip(sources).map(|(it, (file, text))| it.kernel(file, text.clone())).collect::<Vec<_>>()
    };
    sources.par_chunks(sources.len().div_ceil(rayon::current_num_threads()).max(16)).flat_map(batch).collect()
}

fn by_nvcc(file: &str, text: &str) -> KernelFile {
    static NVCC: LazyLock<Toolchain> = LazyLock::new(|| {
        Toolchain::find(Choice::Pinned, &Cache::for_user()).expect("`cargo test` has installed the pinned nvcc")
    });
    KernelFile::compile(&NVCC, &Source::new(file, text), &Options::default()).unwrap()
}
