//! Splits PTX text into tokens.

use super::ParseError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A name or an opcode, with any dots in it: `%tid.x`, `ld.global.u32`.
    Word(&'a str),
    /// `.reg`, without the dot.
    Directive(&'a str),
    Number(&'a str),
    /// Without its quotes, and still escaped.
    Text(&'a str),
    Mark(char),
    End,
}

/// A token and the line that it stands on.
pub(super) type Located<'a> = (Token<'a>, u32);

pub(super) fn tokens(text: &str) -> Result<Vec<Located<'_>>, ParseError> {
    let mut tokens = Vec::new();
    let (mut rest, mut line) = (text, 1);
    while let Some(first) = rest.chars().next() {
        let unclosed = |what: &str| ParseError { line, message: format!("{what} is never closed") };
        let (token, length) = match first {
            '/' if rest.starts_with("//") => (None, rest.find('\n').unwrap_or(rest.len())),
            '/' if rest.starts_with("/*") => (None, rest[2..].find("*/").ok_or_else(|| unclosed("a comment"))? + 4),
            '"' => {
                let length = text_length(rest).ok_or_else(|| unclosed("a string"))?;
                (Some(Token::Text(&rest[1..length - 1])), length)
            }
            '.' => {
                let length = 1 + rest[1..].bytes().take_while(|&byte| in_name(byte)).count();
                (Some(Token::Directive(&rest[1..length])), length)
            }
            '0'..='9' => {
                let length = number_length(rest);
                (Some(Token::Number(&rest[..length])), length)
            }
            'a'..='z' | 'A'..='Z' | '_' | '$' | '%' => {
                let length = word_length(rest);
                (Some(Token::Word(&rest[..length])), length)
            }
            _ if first.is_whitespace() => (None, first.len_utf8()),
            _ => (Some(Token::Mark(first)), first.len_utf8()),
        };
        tokens.extend(token.map(|token| (token, line)));
        line += rest[..length].bytes().filter(|&byte| byte == b'\n').count() as u32;
        rest = &rest[length..];
    }
    tokens.push((Token::End, line));
    Ok(tokens)
}

fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

fn word_length(text: &str) -> usize {
    let mut length = 1;
    loop {
        match &text.as_bytes()[length..] {
            [b':', b':', ..] => length += 2,
            [byte, ..] if in_name(*byte) || *byte == b'.' => length += 1,
            _ => return length,
        }
    }
}

fn number_length(text: &str) -> usize {
    let run = |text: &str| text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'.').count();
    let length = run(text);
    let (number, rest) = text.split_at(length);
    let decimal = number.strip_suffix(['e', 'E']).is_some_and(|digits| digits.parse::<f64>().is_ok());
    if decimal && rest.starts_with(['+', '-']) { length + 1 + run(&rest[1..]) } else { length }
}

fn text_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (_, b'\\') => _ = bytes.next(),
            (at, b'"') => return Some(at + 1),
            _ => {}
        }
    }
}

/// Undoes the escapes of a string: nvcc writes the bytes of a non-ASCII file name in octal.
pub(crate) fn unescape(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    loop {
        let (byte, length) = match rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', byte, ..] => (*byte, 2),
            [byte, ..] => (*byte, 1),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
