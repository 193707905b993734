//! Splits CUDA C++ into tokens. It knows no grammar, so any text comes through whole.

mod code;

pub(crate) use code::Code;

/// Longest first. Any other sign is a token by itself.
const OPERATORS: [&str; 24] = [
    "<<<", ">>>", "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->", "::", "++", "--", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=",
];

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Space,
    Comment,
    /// A name or a keyword.
    Word,
    Number,
    /// A string or a character, with its quotes.
    Literal,
    /// An operator, a bracket, or anything else.
    Sign,
}

/// The class and the length of the token that starts a text, unless the text is empty.
pub(crate) fn first_token(text: &str) -> Option<(Class, usize)> {
    let first = text.chars().next()?;
    let run = |within: fn(char) -> bool| text.find(|c| !within(c)).unwrap_or(text.len());
    Some(match first {
        '/' if text.starts_with("/*") => (Class::Comment, text[2..].find("*/").map_or(text.len(), |end| end + 4)),
        '/' if text.starts_with("//") => (Class::Comment, up_to(text, '\n')),
        '"' | '\'' => {
            let open = up_to(text, first);
            (Class::Literal, open + usize::from(text[open..].starts_with(first)))
        }
        // A number may have apostrophes between its digits.
        '0'..='9' => (Class::Number, run(|c| in_word(c) || c == '.' || c == '\'')),
        'R' if text.starts_with("R\"") => (Class::Literal, raw_string(text).unwrap_or(text.len())),
        _ if in_word(first) => (Class::Word, run(in_word)),
        _ if is_space(first) => (Class::Space, run(is_space)),
        _ => {
            let operator = OPERATORS.iter().find(|operator| text.starts_with(**operator));
            (Class::Sign, operator.map_or(first.len_utf8(), |operator| operator.len()))
        }
    })
}

pub(crate) fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// The length up to the next `end`, or line break, that no backslash escapes. The first character does not count.
fn up_to(text: &str, end: char) -> usize {
    let mut escaped = false;
    let found = text.char_indices().skip(1).find(|&(_, c)| {
        let ends = (c == end || c == '\n') && !escaped;
        escaped = if c == '\r' { escaped } else { c == '\\' && !escaped };
        ends
    });
    found.map_or(text.len(), |(at, _)| at)
}

/// The length of `R"tag(…)tag"`, if it is closed.
fn raw_string(text: &str) -> Option<usize> {
    let open = text.find('(')?;
    let close = format!("){}\"", &text[2..open]);
    Some(open + text[open..].find(&close)? + close.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        let Some((class, length)) = first_token(text) else { return Vec::new() };
        (class != Class::Space).then_some(&text[..length]).into_iter().chain(split(&text[length..])).collect()
    }

    #[test]
    fn comments_and_literals_hide_what_is_in_them() {
        assert_eq!(split("a/* \" */<<=1'0.f // b \\\r\nc\nd"), ["a", "/* \" */", "<<=", "1'0.f", "// b \\\r\nc", "d"]);
        assert_eq!(split(r#"'"' "\"//" R"x()" )x" é"#), ["'\"'", r#""\"//""#, r#"R"x()" )x""#, "é"]);
    }

    #[test]
    fn what_is_not_closed_still_ends() {
        assert_eq!(split("\"a\nb /* c"), ["\"a", "b", "/* c"]);
        assert_eq!(split("R\"(a"), ["R\"(a"]);
    }
}
