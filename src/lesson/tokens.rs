//! Splits the text of an expression or a plan into tokens.

/// Longest first, so that `<<<` is never read as `<<` and `<`.
const SYMBOLS: [&str; 28] = [
    "<<<", ">>>", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "..", "<", ">", "=", "+", "-", "*", "/", "%", "?",
    ":", ",", "(", ")", "[", "]", "{", "}",
];

/// A cursor over text. Semicolons and `//` comments count as white space.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut rest = text;
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ';');
            if !rest.starts_with("//") {
                return Self { rest };
            }
            rest = rest.split_once('\n').map_or("", |(_, after)| after);
        }
    }

    /// The next token, which is empty at the end.
    pub fn peek(&self) -> &'a str {
        let rest = self.rest;
        let word = |from: usize| rest[from..].find(|c: char| !is_word(c)).map_or(rest.len(), |end| from + end);
        let end = match word(0) {
            0 if rest.starts_with('.') && rest[1..].starts_with(|c: char| c.is_ascii_digit()) => word(1),
            0 => match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
                Some(symbol) => symbol.len(),
                None => rest.chars().next().map_or(0, char::len_utf8),
            },
            // A decimal point joins a number; `..` does not.
            end if rest[end..].starts_with('.') && !rest[end..].starts_with("..") => word(end + 1),
            end => end,
        };
        // So does the sign of an exponent.
        let is_cut = !is_name(&rest[..end]) && rest[..end].ends_with(['e', 'E']) && rest[end..].starts_with(['-', '+']);
        &rest[..if is_cut { word(end + 1) } else { end }]
    }

    pub fn advance(&mut self) -> &'a str {
        let token = self.peek();
        *self = Self::new(&self.rest[token.len()..]);
        token
    }

    /// Takes the next token if it is this one.
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    pub fn name(&mut self) -> Result<String, String> {
        if is_name(self.peek()) { Ok(self.advance().into()) } else { Err(self.unexpected("a name")) }
    }

    pub fn unexpected(&self, wanted: &str) -> String {
        match self.rest.lines().next() {
            Some(line) => format!("expected {wanted} at `{}`", line.chars().take(40).collect::<String>()),
            None => format!("expected {wanted} at the end"),
        }
    }
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether C would take this for an identifier.
pub(super) fn is_name(text: &str) -> bool {
    text.chars().all(is_word) && text.starts_with(|c: char| !c.is_ascii_digit())
}
