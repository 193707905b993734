//! Follows `.file` and `.loc` directives to the line of the user's source that an instruction came from.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::SourceLine;
use super::cursor::{Cursor, Parsed};
use super::lexer::{Located, Token, unescape};

/// The libraries that arrange work among threads by themselves. The other headers only spell what their caller does.
const LIBRARIES: [&str; 3] = ["cooperative_groups", "cub", "thrust"];

/// The `.file` directives, which nvcc writes after the code that refers to them.
pub(super) fn files(tokens: &[Located<'_>]) -> BTreeMap<u32, String> {
    let file = |window: &[Located<'_>]| match [window[0].0, window[1].0, window[2].0] {
        [Token::Directive("file"), Token::Number(number), Token::Text(name)] => {
            Some((number.parse().ok()?, unescape(name)))
        }
        _ => None,
    };
    tokens.windows(3).filter_map(file).collect()
}

/// The source position within one function.
pub(super) struct Lines<'a> {
    files: &'a BTreeMap<u32, String>,
    /// For each position in library code, the user's line at which it was last inlined.
    inlined: FxHashMap<SourceLine, Option<SourceLine>>,
    pub current: Option<SourceLine>,
}

impl<'a> Lines<'a> {
    pub fn new(files: &'a BTreeMap<u32, String>) -> Self {
        Self { files, inlined: FxHashMap::default(), current: None }
    }

    /// Reads what follows `.loc`.
    pub fn advance(&mut self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        let place = position(cursor)?;
        let (mut caller, mut in_library) = (None, self.is_library(place));
        while cursor.eat(',') {
            if cursor.word()? == "inlined_at" {
                let call = position(cursor)?;
                caller = self.in_user_code(call);
                in_library |= !self.is_users(place) && !self.is_users(call) && caller.is_some_and(|it| it.in_library);
            } else {
                cursor.advance();
                cursor.offset()?;
            }
        }
        self.inlined.insert(place, caller.map(|caller| SourceLine { in_library, ..caller }));
        // Line 0 marks code that the compiler merged from several lines: the one before is the best guess.
        let line = self.in_user_code(place).or(self.current);
        self.current = line.map(|line| SourceLine { in_library, ..line });
        Ok(())
    }

    fn is_users(&self, place: SourceLine) -> bool {
        self.files.get(&place.file).is_some_and(|name| !name.starts_with('<'))
    }

    fn is_library(&self, place: SourceLine) -> bool {
        let is_library = |name: &String| name.split(['/', '.']).any(|part| LIBRARIES.contains(&part));
        !self.is_users(place) && self.files.get(&place.file).is_some_and(is_library)
    }

    fn in_user_code(&self, place: SourceLine) -> Option<SourceLine> {
        if self.is_users(place) {
            Some(place).filter(|place| place.line != 0)
        } else {
            self.inlined.get(&place).copied().flatten()
        }
    }
}

fn position(cursor: &mut Cursor<'_>) -> Parsed<SourceLine> {
    let (file, line, column) = (cursor.small_integer()?, cursor.small_integer()?, cursor.small_integer()?);
    Ok(SourceLine { file, line, column, in_library: false })
}
