//! Compiles a source again, where that tells something about its arrays that its PTX does not.
//!
//! It starts from the preprocessed text of the first compilation, so macros and the user's headers need no special care.
//! A source with no such arrays is not compiled again.

mod shapes;
mod sites;
mod subscripts;

use std::fs;

use super::CompileError;
use super::cache::digest;
use super::job::Job;
use super::names::{LIBRARY, Names, STEM};
use crate::cpp::Code;
use crate::ptx::{self, Annex, Module};

/// A debug build of more code than this, such as Thrust makes, would take too long for what it only adds to names.
const MAX_PTX_BYTES_FOR_SHAPES: u64 = 512 << 10;

impl Job<'_> {
    /// The annex of a source that has been compiled with `--keep`. `flags` are those that its language needs.
    pub fn annex(&self, origin: &str, flags: &[&str]) -> Result<Annex, CompileError> {
        let source = String::from_utf8_lossy(&fs::read(self.file(&format!("{STEM}.cpp1.ii")))?).into_owned();
        let own = without_library(&source, &self.names);
        let (own, mut annex) = (Code::of(&own), Annex::default());
        if let Some(rewritten) = subscripts::rewrite(&source, &own) {
            let plain = self.ptx()?;
            annex.checked =
                self.compile_again(origin, &rewritten, flags)?.filter(|checked| can_replace(checked, &plain));
        }
        if shapes::are_needed(&own)
            && fs::metadata(self.file(&format!("{STEM}.ptx")))?.len() <= MAX_PTX_BYTES_FOR_SHAPES
        {
            let debug = self.compile_again(origin, &source, &[flags, &["-G"]].concat())?;
            annex.shapes = debug.and_then(|debug| shapes::read(&debug)).unwrap_or_default();
        }
        Ok(annex)
    }
}

/// The same for all copies of some PTX, whatever their spacing and comments. nvcc strips those when it embeds one.
pub(crate) fn fingerprint(ptx: &str) -> String {
    let code = Code::of(ptx);
    digest((0..code.len()).map(|at| code.get(at).as_bytes()))
}

/// A preprocessed text with spaces in place of all that came from the standard and CUDA headers.
fn without_library(source: &str, names: &Names) -> String {
    let (mut own, mut in_library) = (String::with_capacity(source.len()), false);
    for line in source.split_inclusive('\n') {
        // A line marker reads `# 12 "path" flags`.
        if let Some((path, _)) = line.strip_prefix("# ").and_then(|marker| marker.split_once('"')?.1.rsplit_once('"')) {
            in_library = names.of(&ptx::unescape(path)).starts_with(LIBRARY);
        }
        own += &if in_library { " ".repeat(line.len()) } else { line.into() };
    }
    own
}

/// Whether the host finds every kernel and variable in `checked` that it would in `plain`.
fn can_replace(checked: &str, plain: &str) -> bool {
    let symbols = |Module { functions, variables, .. }| {
        let kernels = functions.into_iter().filter(|function| function.is_kernel).map(|kernel| kernel.name);
        kernels.chain(variables.into_iter().filter(|it| it.space != ptx::Space::Shared).map(|variable| variable.name))
    };
    let (Ok(checked), Ok(plain)) = (ptx::parse(checked), ptx::parse(plain)) else { return false };
    let known: Vec<_> = symbols(checked).collect();
    // The compiler's own constants, such as `$str`, may come and go.
    symbols(plain).all(|symbol| symbol.starts_with('$') || known.contains(&symbol))
}
