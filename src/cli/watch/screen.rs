//! Fits a page to the terminal, so that its top does not scroll away.

use std::io::stdout;

#[derive(Clone, Copy)]
pub(super) struct Screen {
    rows: usize,
    columns: usize,
}

impl Screen {
    /// Where the output is not a terminal of a known size, everything fits.
    pub fn now() -> Self {
        match rustix::termios::tcgetwinsize(stdout()) {
            // The cursor takes the last row.
            Ok(size) if size.ws_row > 0 && size.ws_col > 0 => {
                Self { rows: usize::from(size.ws_row) - 1, columns: size.ws_col.into() }
            }
            _ => Self { rows: usize::MAX, columns: usize::MAX },
        }
    }

    pub fn holds(self, text: &str) -> bool {
        self.rows_of(text) <= self.rows
    }

    /// As many of the first lines of `text` as leave room for `rest`, and at least one.
    pub fn cut(self, text: &str, rest: &str) -> String {
        let mut used = self.rows_of(rest);
        let fits = |(index, line): &(usize, &str)| {
            used += self.rows_of(line);
            *index == 0 || used <= self.rows
        };
        text.split_inclusive('\n').enumerate().take_while(fits).map(|(_, line)| line).collect()
    }

    fn rows_of(self, text: &str) -> usize {
        text.lines().map(|line| textwrap::core::display_width(line).div_ceil(self.columns).max(1)).sum()
    }
}
