//! Splits CUDA C++ into tokens, and finds its way round their brackets. It knows no more of the grammar than that.

use std::ops::Range;

/// Longest first. Any other sign is a token by itself.
const OPERATORS: [&str; 24] = [
    "<<<", ">>>", "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->", "::", "++", "--", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=",
];

/// A source without its comments, literal texts and preprocessor lines.
pub(super) struct Tokens<'a> {
    source: &'a str,
    spans: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    pub fn of(source: &'a str) -> Self {
        let (mut spans, mut at) = (Vec::new(), 0);
        while let Some(first) = source[at..].chars().next() {
            let rest = &source[at..];
            let (len, kept) = match first {
                '/' if rest.starts_with("/*") => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), false),
                '/' if rest.starts_with("//") => (up_to(rest, '\n'), false),
                '#' => (up_to(rest, '\n'), false),
                '"' | '\'' => (up_to(rest, first), true),
                // A number may have apostrophes between its digits.
                '0'..='9' => (rest.find(|c| !in_word(c) && c != '.' && c != '\'').unwrap_or(rest.len()), true),
                _ if in_word(first) => (rest.find(|c| !in_word(c)).unwrap_or(rest.len()), true),
                _ => {
                    let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator));
                    (operator.map_or(first.len_utf8(), |operator| operator.len()), !first.is_whitespace())
                }
            };
            spans.extend(kept.then_some(at..at + len));
            at += len;
        }
        Self { source, spans }
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// A token's text, which is empty past either end.
    pub fn get(&self, index: usize) -> &'a str {
        self.spans.get(index).map_or("", |span| &self.source[span.clone()])
    }

    pub fn before(&self, index: usize) -> &'a str {
        self.get(index.wrapping_sub(1))
    }

    /// Where in the source some tokens are. There must be at least one.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.spans[tokens.start].start..self.spans[tokens.end - 1].end
    }

    pub fn text(&self, tokens: Range<usize>) -> &'a str {
        if tokens.is_empty() { "" } else { &self.source[self.bytes(tokens)] }
    }

    /// The first token from `start` on that `stops` or closes a bracket around it. Whole brackets are stepped over.
    pub fn end_of(&self, start: usize, stops: impl Fn(&str) -> bool) -> usize {
        self.walk(start..self.len(), 1, stops).unwrap_or(self.len())
    }

    /// The same backwards: where the run of tokens that ends before `end` begins.
    pub fn start_of(&self, end: usize, stops: impl Fn(&str) -> bool) -> usize {
        self.walk((0..end).rev(), -1, stops).map_or(0, |stop| stop + 1)
    }

    fn walk(&self, mut path: impl Iterator<Item = usize>, way: i32, stops: impl Fn(&str) -> bool) -> Option<usize> {
        let mut depth = 0;
        path.find(|&index| {
            let token = self.get(index);
            let stopped = depth == 0 && stops(token);
            depth += match token {
                "(" | "[" | "{" => way,
                ")" | "]" | "}" => -way,
                _ => 0,
            };
            stopped || depth < 0
        })
    }

    /// The arguments in the brackets that open at `open`, and the index after those brackets.
    pub fn arguments(&self, open: usize) -> Option<(Vec<&'a str>, usize)> {
        let (mut arguments, mut at) = (Vec::new(), open);
        while self.get(at) == if at == open { "(" } else { "," } {
            let end = self.end_of(at + 1, |token| token == ",");
            arguments.push(self.text(at + 1..end));
            at = end;
        }
        (at > open && self.get(at) == ")").then_some((arguments, at + 1))
    }

    /// If the `<` at `open` begins a template's arguments, the index of the token that ends them.
    pub fn template_end(&self, open: usize) -> Option<usize> {
        let within = |token: &str| token.starts_with(in_word) || ["::", ",", "*", "&", "<", "="].contains(&token);
        let end = (open + 1..self.len()).find(|&index| !within(self.get(index)))?;
        matches!(self.get(end), ">" | ">>" | ">>>").then_some(end)
    }
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The length up to and with the next `end` that no backslash escapes.
fn up_to(text: &str, end: char) -> usize {
    let mut escaped = false;
    let found = text.char_indices().skip(1).find(|&(_, c)| {
        let ends = c == end && !escaped;
        escaped = c == '\\' && !escaped;
        ends
    });
    found.map_or(text.len(), |(at, _)| at + 1)
}
