//! What `watch` does about each key, save and verdict, and what it then shows.

use colored::Colorize;

use super::checker::Checker;
use super::screen::Screen;
use super::terminal::new_page;
use crate::cli::learning::{warn_if_unsaved, width};
use crate::cli::{Error, Global, print};
use crate::report::printable;
use crate::workbook::{Attempt, Exercise, Progress, State, Workbook, view};

pub(super) const ALL_DONE: &str =
    "Every lesson is done. To look for faults in a program of your own, try `warplings run FILE.cu`.\n";

const KEYS: [&str; 8] = ["hint", "task", "all", "list", "re-run", "next", "previous", "quit"];

#[derive(PartialEq, Eq)]
pub(super) enum Flow {
    Continue,
    Finished,
}

pub(super) struct Session<'a> {
    global: &'a Global,
    workbook: &'a Workbook,
    checker: Checker,
    exercises: Vec<Exercise>,
    /// Which of them the learner is on.
    at: usize,
    /// The last check, and the exercise that it was of.
    last: Option<(usize, Attempt)>,
    /// Whether the screen holds a pass, which a check that the learner did not ask for must not wipe away.
    keep_page: bool,
    /// The exercise whose task was last shown unasked.
    introduced: Option<usize>,
}

impl<'a> Session<'a> {
    pub fn new(global: &'a Global, workbook: &'a Workbook, checker: Checker) -> Result<Self, Error> {
        let exercises = Exercise::all(workbook.course())?;
        Ok(Self { global, workbook, checker, exercises, at: 0, last: None, keep_page: false, introduced: None })
    }

    pub fn is_checking(&self) -> bool {
        self.checker.is_busy()
    }

    /// Turns to an exercise and checks it.
    pub fn open(&mut self, name: &str) -> Result<(), Error> {
        self.at = self.position(name);
        self.check()
    }

    pub fn press(&mut self, key: u8) -> Result<(), Error> {
        match key {
            b'h' => {
                let is_work = self.state(self.at) != State::Untouched;
                let attempt = self.last.as_ref().filter(|(at, _)| *at == self.at && is_work).map(|last| &last.1);
                let (hints, noted) = self.workbook.take_hint(self.exercise(), attempt);
                warn_if_unsaved(noted);
                self.show(&format!("\n{}", view::hints(self.exercise(), &hints, width())))
            }
            b't' => self.show(&format!("\n{}", self.task())),
            b'a' => match &self.last {
                Some((at, attempt)) => self.show(&format!("\n{}", self.whole_report(*at, attempt))),
                None => self.show("\nNothing has been checked yet.\n"),
            },
            b'l' => {
                let list = view::list(self.workbook, &self.exercises, &self.progress(), Some(self.exercise().name()));
                self.show(&format!("\n{list}"))
            }
            b'r' => self.check(),
            b'n' => self.browse((self.at + 1) % self.exercises.len()),
            b'p' => self.browse(self.at.checked_sub(1).unwrap_or(self.exercises.len() - 1)),
            _ => Ok(()),
        }
    }

    /// Follows the learner to whichever exercise they saved. A starter that `init` or `reset` put back is not theirs.
    pub fn saved(&mut self, names: &[&str]) -> Result<(), Error> {
        if names.contains(&self.exercise().name()) {
            return self.check();
        }
        let is_work = |name: &&&str| !matches!(self.state(self.position(name)), State::Missing | State::Untouched);
        names.iter().find(is_work).map_or(Ok(()), |name| self.open(name))
    }

    /// Shows the verdict if it has come, and after a pass moves on.
    pub fn collect(&mut self) -> Result<Flow, Error> {
        let Some(outcome) = self.checker.poll() else { return Ok(Flow::Continue) };
        let (checked, was_done) = (self.at, self.state(self.at) == State::Done);
        print(if self.keep_page { "\n" } else { new_page() })?;
        let attempt = match outcome {
            Ok(attempt) => attempt,
            Err(error) => {
                let missing = self.workbook.present_file(self.exercise().name()).err();
                let message = printable(&missing.map_or(error.message, |missing| missing.to_string()));
                self.show(&format!("{}\n{} {message}\n", view::heading(self.exercise()), "error:".red().bold()))?;
                return Ok(Flow::Continue);
            }
        };
        let saved = self.workbook.record(self.exercise().name(), &attempt);
        let flow = if attempt.passed() && !was_done { self.move_on(&attempt)? } else { self.stay(&attempt)? };
        warn_if_unsaved(saved);
        self.last = Some((checked, attempt));
        Ok(flow)
    }

    /// The task is shown once, and only where it leaves the verdict on the screen.
    fn stay(&mut self, attempt: &Attempt) -> Result<Flow, Error> {
        let is_new = self.introduced.replace(self.at) != Some(self.at) && self.state(self.at) == State::Untouched;
        let task = format!("\n{}{}", self.task(), self.footer());
        let ending = match is_new {
            true if Screen::now().holds(&(self.whole_report(self.at, attempt) + &task)) => task,
            true => format!("Press {} to read your task.\n{}", "t".bold(), self.footer()),
            false => self.footer(),
        };
        print(&self.page(self.at, attempt, &ending)).map(|()| Flow::Continue)
    }

    fn move_on(&mut self, attempt: &Attempt) -> Result<Flow, Error> {
        let (passed, progress) = (self.at, self.progress());
        let done = format!("\n{}\n", format!("{} is done.", self.exercise().name()).green().bold());
        let Some(next) = self.workbook.next_after(self.exercise().name(), &progress) else {
            let ending = format!("{done}{}\n{ALL_DONE}", view::tally(self.workbook, &progress));
            return print(&self.page(passed, attempt, &ending)).map(|()| Flow::Finished);
        };
        self.at = self.position(next);
        // Only work that is waiting is checked at once: a starter's faults and task would push the pass off the screen.
        if self.state(self.at) == State::Untouched {
            let (heading, key) = (view::heading(self.exercise()), "r".bold());
            let what = match self.exercise().is_second() {
                true => format!("Now write it from a blank file. Press {key} for the task."),
                false => format!("Press {key} to see what goes wrong."),
            };
            print(&self.page(passed, attempt, &format!("{done}Next is {heading}{what}\n{}", self.footer())))?;
            self.introduced = None;
        } else {
            print(&self.page(passed, attempt, &done))?;
            self.check()?;
            self.keep_page = true;
        }
        Ok(Flow::Continue)
    }

    fn browse(&mut self, to: usize) -> Result<(), Error> {
        self.checker.cancel();
        self.at = to;
        let saved = self.workbook.turn_to(self.exercise().name());
        self.introduced = Some(to);
        self.show(&format!("{}{}\n{}", new_page(), view::heading(self.exercise()), self.task()))?;
        warn_if_unsaved(saved);
        Ok(())
    }

    /// A file that is still blank has nothing to check, so its task is shown.
    fn check(&mut self) -> Result<(), Error> {
        if self.exercise().is_second() && self.state(self.at) == State::Untouched {
            return self.browse(self.at);
        }
        let file = self.workbook.file(self.exercise().name());
        print(&format!("\n{}\n", format!("Checking {}...", file.display()).dimmed()))?;
        self.checker.start(self.exercises[self.at].lesson(), file);
        self.keep_page = false;
        Ok(())
    }

    /// The report of a check and then `ending`. If those do not fit the screen, the report is cut to its first fault.
    fn page(&self, at: usize, attempt: &Attempt, ending: &str) -> String {
        let (screen, whole) = (Screen::now(), self.whole_report(at, attempt) + ending);
        if screen.holds(&whole) {
            return whole;
        }
        let exercise = &self.exercises[at];
        let (fault, verdict) = view::brief_attempt(attempt, exercise.lesson(), &self.command(at), width());
        let (heading, more) = (view::heading(exercise), "(Press a to see all of the report.)".dimmed());
        let rest = format!("{more}\n{verdict}{ending}");
        format!("{heading}{}{rest}", screen.cut(&fault, &format!("{heading}{rest}")))
    }

    fn whole_report(&self, at: usize, attempt: &Attempt) -> String {
        let exercise = &self.exercises[at];
        let report = view::attempt(attempt, exercise.lesson(), &self.command(at), width());
        format!("{}\n{report}", view::heading(exercise))
    }

    fn command(&self, at: usize) -> String {
        self.global.command(&["check", self.exercises[at].name()])
    }

    fn show(&self, text: &str) -> Result<(), Error> {
        print(&format!("{text}{}", self.footer()))
    }

    /// How far the learner has come, and what they can do.
    fn footer(&self) -> String {
        let file = self.workbook.file(self.exercise().name()).display().to_string();
        let keys = KEYS.map(|word| format!("{}:{word}", word[..1].bold())).join("  ");
        format!("\n{}. Edit {} and save it.\n{keys}\n", view::tally(self.workbook, &self.progress()), file.bold())
    }

    fn task(&self) -> String {
        format!("{}\n{}", "Your task".cyan().bold(), view::task(self.exercise(), width()))
    }

    fn exercise(&self) -> &Exercise {
        &self.exercises[self.at]
    }

    fn position(&self, name: &str) -> usize {
        self.exercises.iter().position(|exercise| exercise.name() == name).unwrap_or(self.at)
    }

    fn state(&self, at: usize) -> State {
        self.workbook.state(&self.exercises[at], &self.progress())
    }

    /// Read each time, since other commands change it. If it has been damaged, the next attempt to save it says so.
    fn progress(&self) -> Progress {
        self.workbook.progress().unwrap_or_default()
    }
}
