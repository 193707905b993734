//! `warplings watch`: checks the exercise on every save, and moves on when it passes.

mod checker;
mod screen;
mod session;
mod terminal;

use std::time::Duration;

use super::learning::exercise_meant;
use super::{Error, Exit, Global, print};
use crate::workbook::Saves;
use checker::Checker;
use session::{ALL_DONE, Flow, Session};
use terminal::{Input, Terminal};

/// The pause between looks at the files.
const IDLE: Duration = Duration::from_millis(150);

/// The pause while a verdict, or the end of a save, is awaited.
const BUSY: Duration = Duration::from_millis(30);

#[derive(clap::Args)]
pub(super) struct Args {
    /// The exercise to start at: NAME or write/NAME [default: the one that you are on]
    name: Option<String>,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let workbook = global.workbook()?;
    if workbook.current(&workbook.progress()?).is_none() && args.name.is_none() {
        return print(ALL_DONE).map(|()| Exit::Success);
    }
    let first = exercise_meant(&workbook, args.name.as_deref())?;
    let checker = Checker::new(super::setup::toolchain()?);
    let mut saves = Saves::new(&workbook);
    let mut session = Session::new(global, &workbook, checker)?;
    let mut terminal = Terminal::open().map_err(|why| Error::no_verdict(format!("cannot use the terminal: {why}")))?;
    session.open(first.name())?;
    loop {
        let pause = if session.is_checking() || saves.are_settling() { BUSY } else { IDLE };
        // A script's keys wait for the verdict, so that it gets the same output every time.
        match terminal.wait(pause, terminal.has_keyboard() || !session.is_checking()) {
            Input::Key(b'q') | Input::Closed => return Ok(Exit::Success),
            Input::Key(key) => session.press(key)?,
            Input::Nothing => {}
        }
        session.saved(&saves.look())?;
        if session.collect()? == Flow::Finished {
            return Ok(Exit::Success);
        }
    }
}
