//! Judges a kernel inside a page, where there is no nvcc.
//!
//! clang, which is WebAssembly too, turns the source into LLVM IR. This package parses that in `ir`, turns it into PTX in
//! `lower`, and gives it to the runner. `exports` is what the page calls.

#[cfg(target_family = "wasm")]
mod exports;
mod ir;
mod lower;
mod messages;

use serde::Deserialize;
use warplings::{KernelFile, site};

/// What clang made of a source.
#[derive(Deserialize)]
pub struct Compiled {
    /// There is none if the source has errors.
    ir: Option<String>,
    messages: String,
}

impl Compiled {
    /// `file` is the name under which `text` was compiled.
    pub fn kernel(&self, file: &str, text: String) -> KernelFile {
        let ptx = match &self.ir {
            None => Err(messages::findings(&self.messages, file)),
            Some(ir) => ir::parse(ir)
                .and_then(|module| lower::lower(&module, file))
                .map_err(|refusal| vec![messages::refusal(&refusal, file)]),
        };
        site::kernel(file, text, ptx)
    }
}
