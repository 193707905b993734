//! Keeps a submission's compilation away from the grader's files.
//!
//! No reading of the source can tell which files it will open: names come out of macros, and nvcc's front end obeys
//! directives in the preprocessor's output. So `confine.cpp` is loaded into both and refuses the opening itself.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{CompileError, Toolchain};

const GUARD: &str = include_str!("confine.cpp");

/// Sets up `nvcc`, which will run in `scratch`, to read nothing else but the standard and CUDA headers.
pub(super) fn apply(toolchain: &Toolchain, nvcc: &mut Command, scratch: &Path) -> Result<(), CompileError> {
    let guard = toolchain.host_build(&[("confine.cpp", GUARD)], &["-shared", "-Xcompiler", "-fPIC", "-ldl"])?;
    fs::write(scratch.join("confine.so"), guard)?;
    // What an administrator puts in /usr/local/include is not standard.
    let mut readable: Vec<_> =
        toolchain.facts.header_folders.iter().map(String::as_str).filter(|f| *f != "/usr/local/include").collect();
    let scratch = scratch.to_string_lossy();
    readable.push(&scratch);
    nvcc.env("LD_PRELOAD", "./confine.so").env("WARPLINGS_READABLE", readable.join("\n"));
    Ok(())
}

/// Fails unless the guard was at work in each program that ran, so that nothing from an unguarded one is shown.
pub(super) fn verify(scratch: &Path, compiled: bool) -> Result<(), CompileError> {
    let seen = |proof: &str| scratch.join(proof).exists();
    if seen("confined-preprocessor") && (!compiled || seen("confined-front-end")) {
        return Ok(());
    }
    Err(CompileError::Failed(
        "it could not be kept away from other files; grading needs a dynamically linked g++, and a temporary \
         folder (TMPDIR) that is not mounted `noexec`"
            .into(),
    ))
}
