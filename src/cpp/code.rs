//! The tokens that a compiler parses, and the way around their brackets.

use std::ops::Range;

use super::{Class, first_token, in_word, up_to};

/// A source without its spaces, comments and preprocessor lines. Tokens go by their index.
pub(crate) struct Code<'a> {
    source: &'a str,
    spans: Vec<Range<usize>>,
}

impl<'a> Code<'a> {
    pub fn of(source: &'a str) -> Self {
        let (mut spans, mut at) = (Vec::new(), 0);
        while let Some((class, length)) = first_token(&source[at..]) {
            let is_directive = source[at..].starts_with('#');
            let end = at + if is_directive { up_to(&source[at..], '\n') } else { length };
            if !is_directive && !matches!(class, Class::Space | Class::Comment) {
                spans.push(at..end);
            }
            at = end;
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
