//! Fits a manifest's prose to a terminal, keeping its paragraphs, lists and code.

use crate::report::printable;

/// Fills each paragraph and list item to `width`. Lines that are fenced, or indented by four, stay as they are.
pub(super) fn fill(text: &str, width: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    // The indent of the paragraph that further words belong to.
    let mut open: Option<&str> = None;
    let mut fenced = false;
    for line in printable(text.trim()).lines() {
        let is_fence = line.trim_start().starts_with("```");
        fenced ^= is_fence;
        if fenced || is_fence || line.trim().is_empty() || line.starts_with("    ") {
            lines.push(line.into());
            open = None;
            continue;
        }
        let is_item = line.trim_start().starts_with("- ");
        if is_item || open.is_none() {
            lines.push(String::new());
            open = Some(if is_item { "  " } else { "" });
        }
        for word in line.split_whitespace() {
            match lines.last_mut() {
                Some(last) if last.is_empty() => last.push_str(word),
                Some(last) if last.chars().count() + word.chars().count() < width => last.extend([" ", word]),
                _ => lines.push(format!("{}{word}", open.unwrap_or_default())),
            }
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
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
