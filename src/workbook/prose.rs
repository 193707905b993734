//! Fits a manifest's prose to a terminal, keeping its paragraphs, lists and code.

use crate::report::printable;
use crate::report::table::at_spaces;

/// Fills each paragraph and list item to `width`. Lines that are fenced, or indented by four, stay as they are.
pub(super) fn fill(text: &str, width: usize) -> String {
    let text = printable(text.trim());
    let (mut filled, mut words, mut fenced) = (String::new(), Vec::new(), false);
    for line in text.lines() {
        let is_fence = line.trim_start().starts_with("```");
        fenced ^= is_fence;
        let is_kept = fenced || is_fence || line.trim().is_empty() || line.starts_with("    ");
        if is_kept || line.trim_start().starts_with("- ") {
            filled += &paragraph(&std::mem::take(&mut words), width);
        }
        if is_kept {
            filled.extend([line, "\n"]);
        } else {
            words.extend(line.split_whitespace());
        }
    }
    filled + &paragraph(&words, width)
}

fn paragraph(words: &[&str], width: usize) -> String {
    let Some(&first) = words.first() else { return String::new() };
    textwrap::fill(&words.join(" "), at_spaces(width).subsequent_indent(if first == "-" { "  " } else { "" })) + "\n"
}

#[cfg(test)]
mod tests {
    #[test]
    fn lists_hang_and_code_is_kept() {
        let text = "Make it\nright.\n\nRely on:\n- one two three\n  four five\n- six\x1b\n\n    a  =  b + c + d + e;\n";
        let filled =
            "Make it right.\n\nRely on:\n- one two\n  three four\n  five\n- six\u{fffd}\n\n    a  =  b + c + d + e;\n";
        assert_eq!(super::fill(text, 14), filled);
    }
}
