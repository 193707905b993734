//! Turns PTX text into a typed module with source lines. Runs nothing.

/// A parsed PTX file.
#[derive(Debug)]
pub struct Module {}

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
pub fn parse(_text: &str) -> Result<Module, ParseError> {
    unimplemented!()
}
