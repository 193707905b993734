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
pub(crate) use evidence::costs;

/// Makes users' text safe to show. U+FFFD replaces each character that a terminal obeys, that reorders a line, or that XML
/// forbids. Line breaks and tabs stay.
pub(crate) fn printable(text: &str) -> String {
    let is_unsafe = |c: char| match c {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => c.is_control(),
    };
    text.replace(is_unsafe, "\u{fffd}")
}

/// As [`printable`], and on one line.
pub(crate) fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}
