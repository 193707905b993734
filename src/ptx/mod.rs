//! Turns PTX text into a typed module with source lines. Runs nothing.
//!
//! The parser knows PTX's grammar but none of its instructions: an opcode stays a string until the simulator decodes
//! it, so one kernel that uses a texture does not stop its neighbours from running.

mod annex;
mod body;
mod cursor;
mod declarations;
mod lexer;
mod lines;
mod link;
mod module;
mod shape;
mod types;

pub(crate) use annex::Annex;
pub(crate) use lexer::unescape;
pub(crate) use link::{DUPLICATE_MARK, Renames};
pub use module::Module;
pub(crate) use module::{Body, Function, Initial, Instruction, Operand, Register, SourceLine, Variable};
pub(crate) use shape::{Encoding, Field, Shape, subscripts};
pub(crate) use types::{Space, Type};

/// Why a text is not PTX that we can read.
#[derive(Clone, Debug, thiserror::Error)]
#[error("line {line} of the PTX: {message}")]
pub struct ParseError {
    /// The line of the PTX text.
    pub line: u32,
    /// What was wrong there.
    pub message: String,
}

/// Parses nvcc's output.
///
/// A `.file` whose name starts with `<`, such as `<cuda>/device_atomic_functions.hpp`, is taken for a library
/// header: its instructions are attributed to the user's line that they were inlined at.
pub fn parse(text: &str) -> Result<Module, ParseError> {
    declarations::module(&lexer::tokens(text)?)
}
