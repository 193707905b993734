//! Draws findings and results as text or HTML. Everything here returns a string; `cli` prints it.

pub mod bench;
pub mod check;
pub mod diagnostic;
pub mod diff;
mod evidence;
pub mod html;
pub mod lesson;
#[cfg(unix)]
pub mod mutation;
mod outputs;
pub(crate) mod page;
pub mod player;
pub mod profile;
#[cfg(unix)]
pub mod program;
pub mod record;
pub(crate) mod table;

pub use evidence::Context;

/// Makes users' text safe for a terminal: control characters, line breaks and tabs apart, become U+FFFD.
pub(crate) fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() && c != '\n' && c != '\t' { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}
