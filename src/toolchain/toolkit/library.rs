//! Builds the one shared library that stands in for all of NVIDIA's.
//!
//! It has the runtime, and a stub for every other function that the headers declare. So whatever compiles also links,
//! and a call that we lack is named when it is made.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::{Runtime, link};
use crate::toolchain::job::quote;
use crate::toolchain::{CompileError, Toolchain};

const FILE: &str = "libwarplings.so";
/// The libraries that a build may ask for.
pub(super) const NAMES: [&str; 10] =
    ["cudart", "cuda", "cublas", "cublasLt", "curand", "nvToolsExt", "cufft", "cusparse", "cusolver", "nvrtc"];
/// What their functions' names start with.
const FAMILIES: [&str; 11] =
    ["cuda", "__cuda", "cu", "cublas", "curand", "nvtx", "cufft", "cusparse", "cusolver", "cudnn", "nvrtc"];

/// Fills in `lib64` of a toolkit that is being made in `folder`, and will be moved to `home`.
pub(super) fn make(real: &Toolchain, runtime: &Runtime, folder: &Path, home: &Path) -> Result<(), CompileError> {
    let lib = folder.join("lib64");
    fs::create_dir_all(lib.join("stubs"))?;
    fs::write(lib.join(FILE), build(real, runtime, &[&folder.join("include")], home)?)?;
    // The linker goes by a file's content, so a shared library can answer to a static one's name.
    for name in NAMES.iter().flat_map(|name| [format!("lib{name}.so"), format!("lib{name}_static.a")]) {
        link(FILE, &lib.join(name))?;
    }
    for name in ["libcudadevrt.a", "libculibos.a"] {
        fs::write(lib.join(name), "!<arch>\n")?;
    }
    link(Path::new("..").join(FILE), &lib.join("stubs/libcuda.so"))?;
    Ok(link("lib64", &folder.join("lib"))?)
}

/// Gives a finished toolkit the headers in a folder, and the stubs of their functions, unless it has them.
pub(super) fn add(real: &Toolchain, runtime: &Runtime, home: &Path, headers: &Path) -> Result<(), CompileError> {
    let include = home.join("include");
    let mut names: Vec<_> = fs::read_dir(headers)?.flatten().map(|entry| entry.file_name()).collect();
    names.retain(|name| !include.join(name).exists());
    if names.is_empty() {
        return Ok(());
    }
    let lock = fs::File::open(home)?;
    lock.lock()?;
    // The stubs come first, since whoever finds a header will link next. Running programs keep the old file.
    let new = home.join("lib64/new");
    fs::write(&new, build(real, runtime, &[&include, headers], home)?)?;
    fs::rename(&new, new.with_file_name(FILE))?;
    Ok(names.iter().try_for_each(|name| link(headers.join(name), &include.join(name)))?)
}

fn build(real: &Toolchain, runtime: &Runtime, includes: &[&Path], home: &Path) -> Result<Vec<u8>, CompileError> {
    let mut functions = BTreeSet::new();
    // The compiler's own folders are for a toolkit whose headers lie among the system's.
    let own = real.facts.header_folders.iter().map(Path::new).filter(|folder| folder.join("cuda.h").exists());
    for include in own.take(1).chain(includes.iter().copied()) {
        let entries = [include, &include.join("crt")].map(fs::read_dir).into_iter().flatten().flatten().flatten();
        for header in entries.filter_map(|entry| fs::read(entry.path()).ok()) {
            functions.extend(declared_in(&String::from_utf8_lossy(&header)));
        }
    }
    let stubs: String = functions.iter().map(|name| format!("STUB({name})\n")).collect();
    let stubs = format!("{}{stubs}", runtime.stub);
    // With its whole path for a name, a program finds it whatever its search path is.
    let name = quote(&format!("-soname={}", home.join("lib64").join(FILE).display()));
    let flags = format!("-fPIC -pthread -Wl,-z,now -Xlinker {name} -DRUNTIME_VERSION={}", runtime.version());
    let files = [runtime.sources, &[("stubs.c", &stubs), ("flags", &flags)]].concat();
    real.host_build(&files, &["stubs.c", "-shared", "-Xcompiler", "@flags", "-ldl"])
}

/// The symbols that a header's functions may have. A few that are no functions do no harm.
fn declared_in(header: &str) -> Vec<String> {
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let (mut symbols, mut before) = (Vec::new(), "");
    for piece in header.split_inclusive(|letter| !is_name(letter)).filter(|piece| !piece.trim().is_empty()) {
        let name = piece.trim_end_matches(|letter| !is_name(letter));
        // Macros give a function another symbol for each version of it, and for per-thread default streams.
        let is_versioned = name.rsplit_once("_v").is_some_and(|(_, version)| version.parse::<u8>().is_ok());
        if is_cuda(name) && (piece.ends_with('(') || is_versioned) {
            symbols.push(name.into());
        }
        for (marker, ending) in [("PTDS(", "_ptds"), ("PTSZ(", "_ptsz")] {
            symbols.extend((before.ends_with(marker) && is_cuda(name)).then(|| format!("{name}{ending}")));
        }
        before = piece;
    }
    symbols
}

fn is_cuda(name: &str) -> bool {
    FAMILIES.iter().any(|family| name.strip_prefix(family).is_some_and(|rest| rest.starts_with(char::is_uppercase)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_spelling_of_a_function_gets_a_stub() {
        let header = "#define cuMemcpy __CUDA_API_PTDS(cuMemcpy_v2)\ncudaError_t cudaFree(void* cursor);";
        assert_eq!(super::declared_in(header), ["cuMemcpy_v2", "cuMemcpy_v2_ptds", "cudaFree"]);
    }
}
