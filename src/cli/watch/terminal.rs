//! Reads single keys, and gives the terminal back as it was however `watch` ends.
//!
//! Only line editing and echo are turned off. Output stays ordinary, so scrolling and resizing need nothing from us.

use std::ffi::c_int;
use std::io::{self, IsTerminal, stdin, stdout};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex, Termios};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

const CTRL_D: u8 = 4;

pub(super) enum Input {
    /// In lower case.
    Key(u8),
    /// Nobody is there any more.
    Closed,
    Nothing,
}

pub(super) struct Terminal {
    signals: Signals,
    /// The settings to put back, while ours are in force.
    found: Option<Termios>,
    keyboard: bool,
    /// Whether a script's keys have run out. Watching goes on without them.
    exhausted: bool,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let signals = Signals::new([SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT])?;
        let mut terminal = Self { signals, found: None, keyboard: stdin().is_terminal(), exhausted: false };
        terminal.take_over();
        Ok(terminal)
    }

    pub fn has_keyboard(&self) -> bool {
        self.keyboard
    }

    /// Waits for a key, if `listening`, or for the pause to end.
    pub fn wait(&mut self, pause: Duration, listening: bool) -> Input {
        self.signals.pending().for_each(|signal| self.obey(signal));
        self.take_over();
        let listening = listening && if self.keyboard { self.found.is_some() } else { !self.exhausted };
        let (output, input) = (stdout(), stdin());
        let mut watched = [PollFd::new(&output, PollFlags::empty()), PollFd::new(&input, PollFlags::IN)];
        let _ = poll(&mut watched[..1 + usize::from(listening)], Timespec::try_from(pause).ok().as_ref());
        if watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP) {
            Input::Closed
        } else if watched[1].revents().is_empty() {
            Input::Nothing
        } else {
            self.read()
        }
    }

    fn read(&mut self) -> Input {
        // What a keyboard sends all at once is one key, such as an arrow, or else a paste: its letters are not commands.
        let mut bytes = [0; 4096];
        let room = if self.keyboard { bytes.len() } else { 1 };
        match rustix::io::read(stdin(), &mut bytes[..room]).map(|count| &bytes[..count]) {
            Err(Errno::INTR | Errno::AGAIN) => Input::Nothing,
            Ok([] | [CTRL_D]) | Err(_) if self.keyboard => Input::Closed,
            Ok([]) | Err(_) => {
                self.exhausted = true;
                Input::Nothing
            }
            Ok([key] | [key, b'\n']) => Input::Key(key.to_ascii_lowercase()),
            Ok(_) => Input::Nothing,
        }
    }

    /// Does what the signal would have done, once the terminal is as it was.
    fn obey(&mut self, signal: c_int) {
        self.give_back();
        let _ = emulate_default_handler(signal);
    }

    fn take_over(&mut self) {
        if self.keyboard && self.found.is_none() && is_ours() {
            self.found = termios::tcgetattr(stdin()).ok();
            if let Some(mut ours) = self.found.clone() {
                ours.local_modes.remove(LocalModes::ICANON | LocalModes::ECHO);
                ours.special_codes[SpecialCodeIndex::VMIN] = 1;
                let _ = termios::tcsetattr(stdin(), OptionalActions::Now, &ours);
            }
        }
    }

    fn give_back(&mut self) {
        if let Some(found) = self.found.take().filter(|_| is_ours()) {
            let _ = termios::tcsetattr(stdin(), OptionalActions::Now, &found);
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.give_back();
    }
}

/// A job in the background is stopped if it touches the terminal.
fn is_ours() -> bool {
    termios::tcgetpgrp(stdin()).ok().is_none_or(|foreground| foreground == rustix::process::getpgrp())
}

/// What gives the next verdict a screen of its own, or else sets it apart from the last.
pub(super) fn new_page() -> &'static str {
    let capable = std::env::var_os("TERM").is_some_and(|name| !name.is_empty() && name != "dumb");
    if capable && stdout().is_terminal() { "\x1b[H\x1b[2J" } else { "\n----------\n\n" }
}
