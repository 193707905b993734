//! While a program runs: a line of progress, each error as it occurs, and the signals that end it.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use colored::Colorize;
use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::{Error, eprint};
use crate::finding::Finding;
use crate::program::{Live, Running};
use crate::report::printable;

const REFRESH: Duration = Duration::from_millis(100);
/// A short run shows nothing but its report: an error or a launch must be this old to be shown early.
const PATIENCE: Duration = Duration::from_secs(1);
/// Where there is no terminal to redraw a line on, the first line of progress waits this long, and later ones longer.
const LOG_INTERVALS: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(30)];

/// The first Ctrl-C or SIGTERM stops the program and keeps what has been found in it. A second Ctrl-C ends us too.
pub(super) fn stop_on_signals(interrupted: &Arc<AtomicBool>) -> Result<(), Error> {
    flag::register_conditional_default(SIGINT, Arc::clone(interrupted)).map_err(Error::no_verdict)?;
    for signal in [SIGINT, SIGTERM] {
        flag::register(signal, Arc::clone(interrupted)).map_err(Error::no_verdict)?;
    }
    Ok(())
}

/// Shows what the program is doing for as long as `work` takes.
pub(super) fn showing<T>(live: &Live, work: impl FnOnce() -> T) -> T {
    let (working, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let mut display = Display { line: None, errors_shown: 0, next_log: Instant::now() + LOG_INTERVALS[0] };
            while ended.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
                display.refresh(live);
            }
            display.clear();
        });
        let _working = working;
        work()
    })
}

struct Display {
    line: Option<ProgressBar>,
    errors_shown: usize,
    next_log: Instant,
}

impl Display {
    fn refresh(&mut self, live: &Live) {
        let status = live.status();
        let due = status.errors[self.errors_shown..].iter().take_while(|(since, _)| since.elapsed() > PATIENCE);
        let errors: Vec<_> = due.map(|(_, error)| headline(error)).collect();
        let oldest = status.launches.values().min_by_key(|launch| launch.since);
        let (is_long, text) = (oldest.is_some_and(|launch| launch.since.elapsed() > PATIENCE), oldest.map(progress));
        drop(status);

        if !errors.is_empty() || !is_long {
            self.clear();
        }
        eprint(&errors.concat());
        self.errors_shown += errors.len();
        let Some(text) = text else { return };
        if io::stderr().is_terminal() && is_long {
            let style = ProgressStyle::with_template("{wide_msg}").unwrap_or_else(|_| ProgressStyle::default_spinner());
            self.line.get_or_insert_with(|| ProgressBar::no_length().with_style(style)).set_message(text);
        } else if Instant::now() > self.next_log {
            eprint(&format!("{text}\n"));
            self.next_log = Instant::now() + LOG_INTERVALS[1];
        }
    }

    fn clear(&mut self) {
        self.line.take().inspect(|line| line.finish_and_clear());
    }
}

fn headline(error: &Finding) -> String {
    let place = error.locations.first().map(|place| format!(" at {}:{}", place.file, place.line)).unwrap_or_default();
    let kind = format!("error[{}]", error.kind).red().bold();
    format!("{} found {kind}{}\n", "warplings:".bold(), printable(&format!("{place}: {}", error.message)))
}

fn progress(Running { kernel, number, blocks_done, blocks, since, done_in }: &Running) -> String {
    let time = if *blocks_done == 0 || *done_in < REFRESH {
        format!("after {}", HumanDuration(since.elapsed()))
    } else {
        format!("about {} left", HumanDuration(done_in.mul_f64((blocks - blocks_done) as f64 / *blocks_done as f64)))
    };
    let (done, all) = (HumanCount(*blocks_done), HumanCount(*blocks));
    format!("warplings: launch {number}, `{}`: {done} of {all} blocks done, {time}", printable(kernel))
}
