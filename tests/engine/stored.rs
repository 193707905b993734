//! Keeps the PTX of a test's kernels beside their source, so that only someone who changes them needs nvcc.

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};
use warplings::toolchain::{Cache, Choice, Options, Source, Toolchain};

/// The text of a file in `tests/findings`, and its PTX, which is made again if the text has changed.
pub fn text_and_ptx(file: &str) -> (String, String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/findings").join(file);
    let source = Source::read(&path).unwrap().named(file);
    let stamp = format!("// Made from a source with the SHA-256 {:x}\n", Sha256::digest(source.text()));
    let stored = fs::read_to_string(path.with_extension("ptx")).ok().filter(|ptx| ptx.starts_with(&stamp));
    let ptx = stored.unwrap_or_else(|| {
        assert!(std::env::var_os("CI").is_none(), "{file} has changed: run these tests, and commit its new PTX");
        let toolchain = Toolchain::find(Choice::Pinned, &Cache::for_user()).expect("run `warplings setup --pinned`");
        let ptx = stamp + &toolchain.compile(&source, &Options::default()).unwrap();
        fs::write(path.with_extension("ptx"), &ptx).unwrap();
        ptx
    });
    (source.text(), ptx)
}
