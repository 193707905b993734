//! Steps through tokens, and reads the small things that every part of the grammar needs.

use super::lexer::{Located, Token};
use super::{Operand, ParseError};

/// How deep brackets may nest. nvcc needs three levels; the limit keeps the parser's own stack small.
pub(super) const MAX_NESTING: usize = 64;

pub(super) type Parsed<T> = Result<T, ParseError>;

pub(super) struct Cursor<'a> {
    /// Never empty: it ends with [`Token::End`], which is never consumed.
    rest: &'a [Located<'a>],
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Located<'a>]) -> Self {
        Self { rest: tokens }
    }

    pub fn peek(&self) -> Token<'a> {
        self.rest[0].0
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        if token != Token::End {
            self.rest = &self.rest[1..];
        }
        token
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(ParseError { line: self.rest[0].1, message: message.into() })
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match self.peek() {
            Token::Word(text) | Token::Number(text) | Token::Text(text) => format!("`{text}`"),
            Token::Directive(name) => format!("`.{name}`"),
            Token::Mark(mark) => format!("{mark:?}"),
            Token::End => "the end of the file".to_owned(),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    pub fn eat_token(&mut self, token: Token<'_>) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn eat(&mut self, mark: char) -> bool {
        self.eat_token(Token::Mark(mark))
    }

    pub fn expect(&mut self, mark: char) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { self.expected(&format!("`{mark}`")) }
    }

    pub fn word(&mut self) -> Parsed<&'a str> {
        let Token::Word(word) = self.peek() else { return self.expected("a name") };
        self.advance();
        Ok(word)
    }

    /// Skips to just past the next `mark`.
    pub fn skip_past(&mut self, mark: char) -> Parsed<()> {
        while !self.eat(mark) {
            if self.advance() == Token::End {
                return self.expected(&format!("`{mark}`"));
            }
        }
        Ok(())
    }

    /// Skips a directive that ends with its line.
    pub fn skip_line(&mut self) {
        let line = self.rest[0].1;
        while self.rest[0].1 == line && self.advance() != Token::End {}
    }

    /// Items separated by commas, up to and including `close`.
    pub fn list<T>(&mut self, close: char, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// An integer or floating-point literal, perhaps negative.
    pub fn literal(&mut self) -> Parsed<Operand> {
        let negative = self.eat('-');
        let Some(value) = (match self.peek() {
            Token::Number(text) => number(text),
            _ => None,
        }) else {
            return self.expected("a number");
        };
        self.advance();
        Ok(match value {
            Operand::Integer(value) if negative => Operand::Integer(value.wrapping_neg()),
            Operand::Single(bits) if negative => Operand::Single(bits ^ 1 << 31),
            Operand::Double(value) if negative => Operand::Double(-value),
            value => value,
        })
    }

    pub fn integer(&mut self) -> Parsed<u64> {
        match self.literal()? {
            Operand::Integer(value) => Ok(value),
            _ => self.error("expected a whole number"),
        }
    }

    pub fn small_integer(&mut self) -> Parsed<u32> {
        u32::try_from(self.integer()?).or_else(|_| self.error("the number is too large"))
    }

    /// The sum of any `+4` and `-4` that follow.
    pub fn offset(&mut self) -> Parsed<u64> {
        let mut offset = 0u64;
        while self.eat('+') || self.peek() == Token::Mark('-') {
            offset = offset.wrapping_add(self.integer()?);
        }
        Ok(offset)
    }
}

fn number(text: &str) -> Option<Operand> {
    let integer = |digits: &str, radix| u64::from_str_radix(digits.trim_end_matches('U'), radix).ok();
    match text.split_at_checked(2) {
        Some(("0f" | "0F", digits)) => u32::from_str_radix(digits, 16).ok().map(Operand::Single),
        Some(("0d" | "0D", digits)) => integer(digits, 16).map(f64::from_bits).map(Operand::Double),
        Some(("0x" | "0X", digits)) => integer(digits, 16).map(Operand::Integer),
        Some(("0b" | "0B", digits)) => integer(digits, 2).map(Operand::Integer),
        _ if text.contains(['.', 'e', 'E']) => text.parse().ok().map(Operand::Double),
        _ => integer(text, if text.starts_with('0') { 8 } else { 10 }).map(Operand::Integer),
    }
}
