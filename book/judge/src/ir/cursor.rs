//! Reads one statement of IR, a token at a time.

use std::collections::HashMap;

use super::{Result, refuse};

pub struct Cursor<'a> {
    rest: &'a str,
    /// The text of each named type, by its name.
    pub types: &'a HashMap<&'a str, &'a str>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, types: &'a HashMap<&'a str, &'a str>) -> Self {
        Self { rest: text.trim_start(), types }
    }

    /// A mark, or a word with its sigil and its quoted part. It is empty at the end.
    pub fn peek(&self) -> &'a str {
        let mut quoted = false;
        let ends = |c: char| {
            quoted ^= c == '"';
            !quoted && (c.is_whitespace() || "()[]{}<>,=".contains(c))
        };
        &self.rest[..self.rest.find(ends).unwrap_or(self.rest.len()).max(1).min(self.rest.len())]
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = self.rest[token.len()..].trim_start();
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && !self.take().is_empty()
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { self.unknown() }
    }

    /// Refuses the next token.
    pub fn unknown<T>(&self) -> Result<T> {
        refuse(format!("LLVM's `{}`", self.peek()))
    }

    pub fn number(&mut self) -> Result<u64> {
        let number = self.peek().parse().or_else(|_| self.unknown())?;
        self.take();
        Ok(number)
    }

    /// A `%name` or an `@name`, spelt as PTX allows.
    pub fn name(&mut self) -> String {
        let name = self.take().trim_start_matches(['%', '@']).trim_matches('"');
        name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "$")
    }

    /// The bytes of a string in quotes, where `\0A` is one byte.
    pub fn bytes(&mut self) -> Vec<u8> {
        let text = self.take().trim_start_matches('c').trim_matches('"').replace("\\\\", "\\5C");
        let mut pieces = text.split('\\');
        let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
        for (code, plain) in pieces.filter_map(|piece| piece.split_at_checked(2)) {
            bytes.extend(u8::from_str_radix(code, 16).into_iter().chain(plain.bytes()));
        }
        bytes
    }

    /// Items with commas between them, and the mark that closes the list.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            self.eat(",");
        }
        Ok(items)
    }

    /// Passes over a word and any brackets that follow it, such as `range(i32 0, 32)`.
    pub fn skip_attribute(&mut self) {
        let mut depth = 0;
        let has_brackets = self.rest[self.peek().len()..].starts_with('(');
        self.take();
        while has_brackets && !self.rest.is_empty() {
            depth += i32::from(self.peek() == "(") - i32::from(self.peek() == ")");
            self.take();
            if depth == 0 {
                break;
            }
        }
    }

    /// What follows the next `word`, anywhere in the rest of the statement.
    pub fn after(&self, word: &str) -> Option<&'a str> {
        let mut ahead = Self { ..*self };
        while !ahead.rest.is_empty() {
            if ahead.take() == word {
                while ahead.eat("=") || ahead.eat("(") {}
                return Some(ahead.peek());
            }
        }
        None
    }

    /// The statement's `align`.
    pub fn alignment(&self) -> u64 {
        self.after("align").and_then(|number| number.parse().ok()).unwrap_or(1)
    }
}
