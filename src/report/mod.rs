//! Draws findings and results as text. Everything here returns a string; `cli` prints it.

pub mod diagnostic;

/// Makes users' text safe for a terminal: control characters, line breaks and tabs apart, become U+FFFD.
pub(crate) fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() && c != '\n' && c != '\t' { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}
